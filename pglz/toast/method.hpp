// Decodes the data of any method from memory.
#pragma once

#include "pglz/toast.hpp"

namespace pglz::toast {

/// Decodes all of `data`, whose raw size is `output.size()`, as pglz::decompress() does. The
/// method is one that a datum can have.
Result decode_whole(Method method, ConstBytes data, MutableBytes output);

}  // namespace pglz::toast

#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/result.hpp"

namespace pglz::test {

/// Decodes in both modes on every kernel, against guard pages at either end, and checks that
/// - the verdict and the bytes are PostgreSQL's,
/// - every kernel gives the careful loop's result, and validate() does too,
/// - the valid output doesn't depend on what the buffer held.
/// Returns the result of decompress().
Result check_agreement(ConstBytes stream, std::size_t raw_size);

}  // namespace pglz::test

// Runs the active kernel where it can, and the careful loop around it.
#pragma once

#include "decode/cursor.hpp"
#include "pglz/result.hpp"

namespace pglz::decode {

/// Decodes until the input ends or the output is full, from wherever the cursor was left. Bytes
/// between the new `out` and `out_end` are unspecified.
Status advance(Cursor& cursor);

}  // namespace pglz::decode

// Runs the active kernel where it can, and the careful loop around it.
#pragma once

#include <cassert>

#include "decode/careful.hpp"
#include "decode/cursor.hpp"
#include "decode/kernels.hpp"
#include "pglz/result.hpp"

namespace pglz::decode {

/// Decodes until the input ends or the output is full, from wherever the cursor was left. Bytes
/// between the new `out` and `out_end` are unspecified.
inline Status advance(Cursor& cursor) {
  assert(cursor.in <= cursor.in_end && cursor.history <= cursor.out &&
         cursor.out <= cursor.out_end);
  // A match that is still pending after this has filled the output, and so ends both loops.
  if (cursor.pending.length != 0) continue_match(cursor);
  if (cursor.in_end - cursor.in >= min_kernel_input) active_functions().decode(cursor);
  return decode_carefully(cursor);
}

}  // namespace pglz::decode

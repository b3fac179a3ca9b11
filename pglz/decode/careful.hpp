// The careful loop: the specification of the decoder. It touches no byte that it doesn't need.
#pragma once

#include "decode/cursor.hpp"
#include "pglz/result.hpp"

namespace pglz::decode {

/// Copies as much of the pending match as fits.
void continue_match(Cursor& cursor);

/// Decodes until the input ends or the output is full. After a failure the cursor stands at the bad
/// tag.
Status decode_carefully(Cursor& cursor);

}  // namespace pglz::decode

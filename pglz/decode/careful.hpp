// The careful loop: the specification of the decoder. It touches no byte that it doesn't need.
//
// The fast loops never report damage. They stop before it, or go back to the start of their batch,
// and leave it to this loop. So every kernel gives the same status and the same position.
#pragma once

#include "decode/cursor.hpp"
#include "pglz/result.hpp"

namespace pglz::decode {

/// Appends `length` bytes, each a copy of the byte `offset` before it.
void copy_match_exactly(std::uint8_t* out, std::size_t offset, std::size_t length);

/// Copies as much of the pending match as fits.
void continue_match(Cursor& cursor);

/// Decodes until the input ends or the output is full. After a failure the cursor stands at the bad
/// tag.
Status decode_carefully(Cursor& cursor);

}  // namespace pglz::decode

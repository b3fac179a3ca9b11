// An lz4 block is a run of sequences: a token, literals, and a match with a 2-byte offset. The last
// has only literals. Each half of the token is a length, which goes on in further bytes if it is
// all ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pglz::toast::lz4 {

inline constexpr std::size_t offset_size = 2;

/// Takes the sequences apart until one of the walker's functions returns false: take_byte(byte&),
/// take_literals(count), take_offset(offset&) or take_match(offset, length).
template <class Walker>
void walk_sequences(Walker& walker) {
  constexpr unsigned goes_on = 15;
  constexpr std::size_t min_match = 4;
  const auto extend = [&](std::uint64_t& length) {
    if (length != goes_on) return true;
    for (unsigned more = UINT8_MAX; more == UINT8_MAX; length += more) {
      if (!walker.take_byte(more)) return false;
    }
    return true;
  };
  for (unsigned token = 0; walker.take_byte(token);) {
    std::uint64_t literals = token >> 4U;
    std::size_t offset = 0;
    if (!extend(literals) || !walker.take_literals(literals) || !walker.take_offset(offset)) return;
    std::uint64_t match = token & goes_on;
    if (!extend(match) || !walker.take_match(offset, min_match + match)) return;
  }
}

}  // namespace pglz::toast::lz4

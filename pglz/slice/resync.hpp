// Finds a group start in the middle of a stream, without reading what comes before.
//
// Nothing marks a control byte. But no group is longer than 25 bytes, so one of any 25 in a row is
// a control byte. Take each of them for one, and step from group to group, always moving the guess
// that is furthest behind. Two guesses that land on the same byte stay together for ever. When all
// have merged, the true one is among them, so the place is certain.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "format/format.hpp"
#include "pglz/bytes.hpp"

namespace pglz::slice {

class GroupGuesses {
 public:
  [[nodiscard]] bool are_one() const { return bits_ == 1; }
  /// Whether a guess lies this far ahead of the hindmost.
  [[nodiscard]] bool has(std::size_t distance) const { return (bits_ >> distance & 1U) != 0; }

  /// Moves the hindmost guess past its group, or drops it for a size of 0 if there is another.
  /// Returns how far ahead of its old place the hindmost is now.
  std::size_t move_hindmost(std::size_t group_size) {
    bits_ = (bits_ | std::uint32_t{1} << group_size) ^ 1U;
    const int nearest = std::countr_zero(bits_);
    bits_ >>= nearest;
    return static_cast<std::size_t>(nearest);
  }

 private:
  /// Bit i stands for a guess i bytes ahead of the hindmost.
  std::uint32_t bits_ = (std::uint32_t{1} << format::max_group_size) - 1;
};

struct Resync {
  /// Counted from the start of the input. Periodic stretches, such as a run of zeros, have none.
  std::optional<std::size_t> group_start;
  std::size_t bytes_tried = 0;
};

/// `input` is any part of a stream.
Resync resynchronise(ConstBytes input);

}  // namespace pglz::slice

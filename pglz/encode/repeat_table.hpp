// Finds the latest earlier occurrence of the 3 or 4 bytes at a position, without reading it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "encode/hash.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

using HashSlots = std::array<std::uint32_t, 4096>;

/// A slot holds a position plus a check value, which is a hash of the key times 8192. Subtracting
/// the old entry from the new gives the offset if the keys agree, and almost always a huge number
/// if they don't. So one comparison tests both the key and the window.
///
/// The check leaves the low 13 bits alone, so early in the input a result that is in reach is a
/// true distance, and never leads before the first byte.
template <std::size_t KeySize>
class RepeatTable {
 public:
  [[gnu::always_inline]] RepeatTable(HashSlots& slots, std::size_t input_size)
      : slots_(slots.data()), shift_(reset_slots(slots, input_size, empty)) {}

  /// Returns the offset of a likely match, or else a number that is no valid offset.
  [[gnu::always_inline]] std::uint32_t enter(const std::uint8_t* bytes,
                                             std::size_t position) const {
    constexpr std::uint32_t key_mask = UINT32_MAX >> 8 * (sizeof(std::uint32_t) - KeySize);
    const std::uint64_t hash = (format::load<std::uint32_t>(bytes) & key_mask) * multiplier;
    const auto entry = static_cast<std::uint32_t>(hash + position);
    const std::size_t slot = hash >> shift_;
    const std::uint32_t offset = entry - slots_[slot];
    slots_[slot] = entry;
    return offset;
  }

 private:
  static constexpr unsigned position_bits = 13;
  static constexpr std::uint64_t multiplier = (hash_multiplier >> position_bits | 1U)
                                              << position_bits;
  /// Out of reach of every position in the first window.
  static constexpr std::uint32_t empty = format::max_offset + 1;

  std::uint32_t* slots_;
  unsigned shift_;
};

}  // namespace pglz::encode

// Finds the latest earlier occurrence of the few bytes at a position, its key, without reading it.
//
// A plain hash table holds positions, and its user must then test that the position is in the
// window and that the bytes there agree: a dependent load and two branches. Here a slot holds
//
//     hash of the key * 8192 + position      (modulo 2^32)
//
// Subtracting the old entry from the new one gives the offset if the keys agree, and almost always
// a huge number if they don't. So one comparison tests both the key and the window.
//
// The hash leaves the low 13 bits alone. In the first 8 KB of the input a result that is in reach
// is therefore the true distance to a position that was entered, and never leads before the first
// byte. Later, any offset in reach is safe. A wrong one only shows as a match that is too short.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "encode/hash.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

using HashSlots = std::array<std::uint32_t, 4096>;

class RepeatTable {
 public:
  [[gnu::always_inline]] RepeatTable(HashSlots& slots, std::size_t input_size)
      : slots_(slots.data()), shift_(reset_slots(slots, input_size, empty)) {}

  /// Reads up to 8 bytes. Returns the offset of a likely match, or else a number that is no valid
  /// offset.
  template <std::size_t KeySize>
  [[gnu::always_inline]] std::uint32_t enter(const std::uint8_t* bytes,
                                             std::size_t position) const {
    const std::uint64_t hash = key_in_32_bits<KeySize>(bytes) * multiplier;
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

  template <std::size_t KeySize>
  [[gnu::always_inline]] static std::uint64_t key_in_32_bits(const std::uint8_t* bytes) {
    if constexpr (KeySize <= sizeof(std::uint32_t)) {
      return format::load<std::uint32_t>(bytes) &
             UINT32_MAX >> 8 * (sizeof(std::uint32_t) - KeySize);
    } else {
      return hash_key(bytes, KeySize) >> 32U;
    }
  }

  std::uint32_t* slots_;
  unsigned shift_;
};

}  // namespace pglz::encode

// Multiplicative hashing, into tables whose size suits the input.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "format/memory.hpp"

namespace pglz::encode {

/// 2^64 divided by the golden ratio: multiplying by it spreads keys evenly over the top bits.
inline constexpr std::uint64_t hash_multiplier = 0x9e3779b97f4a7c15;

/// A hash of `size` bytes, whose top bits are the good ones. Reads 8 bytes.
[[gnu::always_inline]] inline std::uint64_t hash_key(const std::uint8_t* bytes, std::size_t size) {
  assert(size >= 1 && size <= sizeof(std::uint64_t));
  const std::uint64_t multiplier = hash_multiplier << 8 * (sizeof(std::uint64_t) - size);
  return format::load<std::uint64_t>(bytes) * multiplier;
}

/// Fills as many slots as an input of this size can use. Returns the shift that turns a 64-bit hash
/// into one of them.
template <class Slots>
[[gnu::always_inline]] inline unsigned reset_slots(Slots& slots, std::size_t input_size,
                                                   typename Slots::value_type value) {
  constexpr std::size_t fewest = 64;
  const std::size_t count = 4 * std::bit_floor(std::min(input_size | fewest / 4, slots.size() / 4));
  for (std::size_t i = 0; i < count; ++i) slots[i] = value;
  return 64 - std::countr_zero(count);
}

}  // namespace pglz::encode

// Finds the latest earlier occurrence of the 3 or 4 bytes at a position, without reading it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "encode/batch.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

/// 2^64 divided by the golden ratio: multiplying by it spreads keys evenly over the top bits.
inline constexpr std::uint64_t hash_multiplier = 0x9e3779b97f4a7c15;

using HashSlots = std::array<std::uint32_t, 4096>;

/// Clears as many slots as an input of this size can use. Returns the shift that turns a 64-bit
/// hash into one of them.
[[gnu::always_inline]] inline unsigned clear_slots(HashSlots& slots, std::size_t input_size) {
  const std::size_t count = 4 * std::bit_floor(std::min(input_size | 16U, slots.size() / 4));
  std::memset(slots.data(), 0, count * sizeof slots[0]);
  return 64 - std::countr_zero(count);
}

/// What RepeatTable::enter_all() finds in a batch.
struct Repeats {
  /// At least this many bits of bits_from() are real; the rest are 0.
  static constexpr std::size_t bits_per_load = 56;

  std::array<std::uint32_t, Batch::max_size> gaps;
  /// A bit for each position: whether its gap is in reach. Ones follow the last position entered.
  std::array<std::uint8_t, Batch::max_size / 8 + sizeof(std::uint64_t)> bits;

  [[nodiscard, gnu::always_inline]] std::uint64_t bits_from(std::size_t index) const {
    return format::load<std::uint64_t>(bits.data() + index / 8) >> index % 8;
  }

  /// The first bits from `index + length` on. The load doesn't have to wait for the length.
  [[nodiscard, gnu::always_inline]] std::uint64_t bits_after(std::size_t index,
                                                             std::size_t length) const {
    return length < bits_per_load ? bits_from(index) >> length : 0;
  }

  /// Moves `index` on to the next repeat; false if there is none before `end`. `known` is 0, or the
  /// first bits from `index` on.
  [[gnu::always_inline]] bool seek(std::size_t& index, std::size_t end, std::uint64_t known) const {
    while (known == 0) [[unlikely]] {
        if (index >= end) return false;
        known = bits_from(index);
        if (known == 0) index += bits_per_load;
      }
    index += static_cast<unsigned>(std::countr_zero(known));
    return index < end;
  }
};

/// A slot holds a position plus a check value, which is the key times 8192. Subtracting the old
/// entry from the new gives the distance if the keys agree, and almost always a huge number if they
/// don't. So one comparison tests both the key and the window, and the caller rarely has to undo
/// it.
///
/// The check leaves the low 13 bits alone, so early in the input a gap that seems in reach is a
/// true distance, and never leads before the first byte.
template <std::size_t KeySize>
class RepeatTable {
 public:
  [[gnu::always_inline]] RepeatTable(HashSlots& slots, std::size_t input_size)
      : slots_(slots.data()), shift_(clear_slots(slots, input_size)) {}

  /// Returns the gap, which is the offset less one. It is a likely match if under max_offset.
  [[gnu::always_inline]] std::uint32_t enter(const std::uint8_t* bytes, std::size_t position) {
    constexpr std::uint32_t key_mask = UINT32_MAX >> 8 * (sizeof(std::uint32_t) - KeySize);
    const std::uint64_t hash = (format::load<std::uint32_t>(bytes) & key_mask) * multiplier;
    const auto entry = static_cast<std::uint32_t>(hash + position + empty_slot_gap);
    std::uint32_t& slot = slots_[hash >> shift_];
    const std::uint32_t gap = entry - slot;
    slot = entry + 1;
    return gap;
  }

  /// Enters the batch's positions from `begin` to `end`, which are multiples of Batch::granule.
  template <class Compare>
  [[gnu::always_inline]] void enter_all(const Batch& batch, std::size_t begin, std::size_t end,
                                        Repeats& repeats) {
    std::uint32_t* gaps = repeats.gaps.data();
    for (std::size_t first = begin; first < end; first += Batch::granule) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Batch::granule; ++i) {
        gaps[first + i] = enter(batch.bytes + first + i, batch.position + first + i);
      }
    }
    for (std::size_t i = begin / 8; i < end / 8; ++i) {
      repeats.bits[i] = Compare::below(gaps + 8 * i, format::max_offset);
    }
    format::store(repeats.bits.data() + end / 8, UINT64_MAX);
  }

 private:
  static constexpr unsigned position_bits = 13;
  static constexpr std::uint64_t multiplier =
      hash_multiplier >> position_bits << position_bits | 1U << position_bits;
  /// Puts the zeros of a cleared table out of reach of position 0.
  static constexpr std::uint32_t empty_slot_gap = format::max_offset;

  std::uint32_t* slots_;
  unsigned shift_;
};

}  // namespace pglz::encode

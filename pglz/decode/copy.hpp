// Match copies that may write, and read, beyond the match.
//
// Copying in blocks of a fixed size needs no branch on the exact length. Two costs shape the rest.
// A store that straddles a 32-byte boundary takes up to four times as long as one that doesn't, so
// after its first block a long match is stored at aligned addresses. And a load of bytes that are
// still on their way to the cache waits for some 20 cycles, so a match that repeats a short
// period holds that in registers, and never reads what it has just written.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "decode/tables.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::decode {

/// The bytes that most copies move at once.
inline constexpr std::size_t copy_block = 32;
/// No copy here touches more than this many bytes beyond the end of its match.
inline constexpr std::size_t max_overrun = 3 * copy_block;

/// Copies with what plain C++ offers.
struct PortableCopy {
  using Block = std::array<std::uint8_t, copy_block>;
  [[gnu::always_inline]] static Block load(const std::uint8_t* from) {
    Block block;
    std::memcpy(block.data(), from, copy_block);
    return block;
  }
  [[gnu::always_inline]] static void store(std::uint8_t* to, const Block& block) {
    std::memcpy(to, block.data(), copy_block);
  }

  /// Reads all the bytes before it writes any.
  template <std::size_t Size>
  [[gnu::always_inline]] static void block(std::uint8_t* to, const std::uint8_t* from) {
    std::array<std::uint8_t, Size> bytes;
    std::memcpy(bytes.data(), from, Size);
    std::memcpy(to, bytes.data(), Size);
  }

  /// Fills [out, end) with repeats of the `period` bytes before it: 1 to 16.
  [[gnu::always_inline]] static void repeat(std::uint8_t* out, const std::uint8_t* end,
                                            std::size_t period) {
    assert(period >= 1 && period <= Repetition::max_period);
    constexpr std::size_t word_size = sizeof(std::uint64_t);
    auto word = format::load<std::uint64_t>(out - period);
    std::size_t stride = period;
    if (period >= word_size) {
      const auto last_word = format::load<std::uint64_t>(out - word_size);
      for (; out < end; out += stride) {
        format::store(out, word);
        format::store(out + period - word_size, last_word);
      }
      return;
    }
    word &= (std::uint64_t{1} << 8 * period) - 1;
    for (; stride < word_size; stride *= 2) word |= word << 8 * stride;
    if (stride > word_size) stride /= 2;
    for (; out < end; out += 4 * stride) {
      format::store(out, word);
      format::store(out + stride, word);
      format::store(out + 2 * stride, word);
      format::store(out + 3 * stride, word);
    }
  }
};

/// The first aligned block that starts after `at`.
[[gnu::always_inline]] inline std::uint8_t* next_aligned(std::uint8_t* at) {
  return at + copy_block - reinterpret_cast<std::uintptr_t>(at) % copy_block;
}

/// The same with vectors.
template <class Isa>
struct VectorCopy {
  using Bytes = typename Isa::Bytes;
  using WideBytes = typename Isa::WideBytes;
  using Block = std::array<WideBytes, copy_block / WideBytes::size>;

  [[gnu::always_inline]] static Block load(const std::uint8_t* from) {
    if constexpr (WideBytes::size == copy_block) {
      return {WideBytes::load_unaligned(from)};
    } else {
      return {WideBytes::load_unaligned(from), WideBytes::load_unaligned(from + WideBytes::size)};
    }
  }
  [[gnu::always_inline]] static void store(std::uint8_t* to, const Block& block) {
    block[0].store_unaligned(to);
    if constexpr (WideBytes::size != copy_block) block[1].store_unaligned(to + WideBytes::size);
  }

  template <std::size_t Size>
  [[gnu::always_inline]] static void block(std::uint8_t* to, const std::uint8_t* from) {
    if constexpr (Size == Bytes::size) {
      Bytes::load_unaligned(from).store_unaligned(to);
    } else {
      const auto first = WideBytes::load_unaligned(from);
      if constexpr (Size > WideBytes::size) {
        block<Size - WideBytes::size>(to + WideBytes::size, from + WideBytes::size);
      }
      first.store_unaligned(to);
    }
  }

  /// A block whose first `count` bytes come from `front`, and the others from the same places of
  /// `back`. The count is below 128.
  [[gnu::always_inline]] static Block blend(const std::uint8_t* front, std::size_t count,
                                            const std::uint8_t* back) {
    const WideBytes counts(static_cast<std::uint8_t>(count));
    Block block;
#pragma GCC unroll 2
    for (std::size_t i = 0, at = 0; at < copy_block; ++i, at += WideBytes::size) {
      const auto places = WideBytes::load_aligned(&block_places[at]);
      block[i] = Isa::blend(Isa::less_bytes(places, counts), WideBytes::load_unaligned(front + at),
                            WideBytes::load_unaligned(back + at));
    }
    return block;
  }

  [[gnu::always_inline]] static void repeat(std::uint8_t* out, const std::uint8_t* end,
                                            std::size_t period) {
    assert(period >= 1 && period <= Repetition::max_period);
    if (period == 1) {
      // A one-byte load is served from the store before it. A wide one would wait for it to land.
      const WideBytes run(out[-1]);
      const auto fill = [&](std::uint8_t* to) {
        run.store_unaligned(to);
        if constexpr (WideBytes::size < copy_block) run.store_unaligned(to + WideBytes::size);
      };
      fill(out);
      for (out = next_aligned(out); out < end; out += 2 * copy_block) {
        fill(out);
        fill(out + copy_block);
      }
      return;
    }
    const auto bytes = Bytes::load_unaligned(out - period);
    const std::uint8_t* const order = repetition.order[period].data();
    constexpr std::size_t last = Repetition::size - WideBytes::size;
    const WideBytes front = Isa::spread(bytes, WideBytes::load_unaligned(order));
    const WideBytes back = Isa::spread(bytes, WideBytes::load_unaligned(order + last));
    const std::size_t stride = repetition.stride[period];
    do {
      front.store_unaligned(out);
      if constexpr (last != 0) back.store_unaligned(out + last);
      out += stride;
    } while (out < end);
  }

 private:
  alignas(copy_block) static constexpr auto block_places = [] {
    std::array<std::uint8_t, copy_block> places{};
    for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<std::uint8_t>(i);
    return places;
  }();
};

/// Fills [out, end) with repeats of the `period` bytes before it, which `Count` blocks cover.
template <class Copy, std::size_t Count>
[[gnu::always_inline]] inline void repeat_blocks(std::uint8_t* out, const std::uint8_t* end,
                                                 std::size_t period) {
  assert(period <= Count * copy_block);
  std::array<typename Copy::Block, Count> blocks;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < Count; ++i) blocks[i] = Copy::load(out - period + i * copy_block);
  for (; out < end; out += period) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Count; ++i) {
      if (i < 2 || out + i * copy_block < end) Copy::store(out + i * copy_block, blocks[i]);
    }
  }
}

/// Any match with an offset of 1 or more.
template <class Copy>
[[gnu::always_inline]] inline void copy_match(std::uint8_t* out, std::size_t offset,
                                              std::size_t length) {
  constexpr std::size_t half = copy_block / 2;
  constexpr std::size_t near = 4 * copy_block;
  static_assert(Repetition::max_period == half && Repetition::size == copy_block);
  assert(offset != 0 && length >= format::min_match && length <= format::max_match);
  const std::uint8_t* const from = out - offset;
  const std::uint8_t* const end = out + length;
  if (offset >= length || offset > near) [[likely]] {
    // Three blocks at once save branches. But without vectors their stores cost more than that, and
    // from a near source they would read too far, into what this match has just stored.
    if (std::is_same_v<Copy, PortableCopy> || (offset <= near && length > 2 * copy_block)) {
      for (; out < end; out += copy_block) Copy::store(out, Copy::load(out - offset));
      return;
    }
    std::uint8_t* to = next_aligned(out);
    const auto first = Copy::load(from);
    const auto second = Copy::load(to - offset);
    const auto third = Copy::load(to - offset + copy_block);
    Copy::store(out, first);
    Copy::store(to, second);
    Copy::store(to + copy_block, third);
    while ((to += 2 * copy_block) < end) Copy::template block<2 * copy_block>(to, to - offset);
  } else if (offset <= half) {
    Copy::repeat(out, end, offset);
  } else if (offset <= copy_block) {
    repeat_blocks<Copy, 1>(out, end, offset);
  } else if (offset <= 2 * copy_block) {
    repeat_blocks<Copy, 2>(out, end, offset);
  } else {
    repeat_blocks<Copy, 4>(out, end, offset);
  }
}

}  // namespace pglz::decode

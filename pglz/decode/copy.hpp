// Match copies that may write, and read, beyond the match.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/tables.hpp"
#include "format/memory.hpp"

namespace pglz::decode {

/// No copy here touches more than this many bytes beyond the end of its match.
inline constexpr std::size_t max_overrun = 32;

/// Copies with what plain C++ offers.
struct PortableCopy {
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

/// The same with vectors.
template <class Isa>
struct VectorCopy {
  using Bytes = typename Isa::Bytes;
  using WideBytes = typename Isa::WideBytes;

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

  [[gnu::always_inline]] static void repeat(std::uint8_t* out, const std::uint8_t* end,
                                            std::size_t period) {
    if (period == 1) {
      // A one-byte load is served from the store before it. A wide one would wait for it to land.
      const WideBytes run(out[-1]);
      do {
        run.store_unaligned(out);
        if constexpr (WideBytes::size < max_overrun) run.store_unaligned(out + WideBytes::size);
        out += max_overrun;
      } while (out < end);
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
};

/// Any match with an offset of 1 or more.
template <class Copy>
[[gnu::always_inline]] inline void copy_match(std::uint8_t* out, std::size_t offset,
                                              std::size_t length) {
  constexpr std::size_t half = max_overrun / 2;
  static_assert(Repetition::max_period == half && Repetition::size == max_overrun);
  const std::uint8_t* const from = out - offset;
  if (offset >= max_overrun || offset >= length) [[likely]] {
    std::size_t at = 0;
    do {
      Copy::template block<max_overrun>(out + at, from + at);
      at += max_overrun;
    } while (at < length);
  } else if (offset <= half) {
    Copy::repeat(out, out + length, offset);
  } else {
    // Two blocks cover the period. Always reading the first period avoids waiting for the stores.
    for (std::size_t at = 0; at < length; at += offset) {
      Copy::template block<half>(out + at, from);
      Copy::template block<half>(out + at + offset - half, out - half);
    }
  }
}

}  // namespace pglz::decode

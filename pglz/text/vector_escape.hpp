// Escaping with vectors. Nearly every escape is one byte put before another. A branch for each
// would be mispredicted, since source code has one in every line and JSON a quote in every word. So
// each group of 8 bytes is *widened* by one shuffle, which its 8 bits of the mask pick from a
// table.
#pragma once

#include <cstring>

#include "text/characters.hpp"
#include "text/routines.hpp"
#include "text/vectors.hpp"

namespace pglz::text {

inline constexpr std::size_t group_size = 8;

struct Widenings {
  /// Where each byte of the result comes from. A shuffle makes a gap zero.
  alignas(16) std::uint8_t orders[1U << group_size][2 * group_size];
  std::uint8_t sizes[1U << group_size];
};

inline constexpr Widenings widenings = [] {
  constexpr std::uint8_t gap = 0x80;
  Widenings all{};
  for (unsigned bits = 0; bits < 1U << group_size; ++bits) {
    for (std::uint8_t from = 0; from < group_size; ++from) {
      if ((bits >> from & 1U) != 0) all.orders[bits][all.sizes[bits]++] = gap;
      all.orders[bits][all.sizes[bits]++] = from;
    }
  }
  return all;
}();

template <class Isa>
class VectorEscape {
  using V = Vectors<Isa>;
  using Vector = typename V::Vector;
  using Narrow = typename V::Bytes;
  static constexpr std::size_t width = V::width;
  static_assert(2 * width <= padding);
  /// A plain loop is done with less than this before a padded copy of it could be loaded.
  static constexpr std::size_t min_size = 24;

 public:
  static std::uint8_t* json(ConstBytes text, std::uint8_t* out) {
    if (text.size() < min_size) return plain_routines.escape_json(text, out);
    const Letters letters(json_letters);
    const auto put = [&](Vector bytes, ConstBytes source, std::uint8_t * to)
        __attribute__((always_inline)) {
      const Vector changed = letters.change(bytes);
      // A control character that has no letter takes six bytes.
      if (first_bits(~V::at_least(changed, ' '), source) != 0) [[unlikely]] {
        return plain_routines.escape_json(source, to);
      }
      return widen(changed, V::needs_json_escape(bytes), '\\', source, to);
    };
    return escape(
        text, out, [](Vector bytes) { return V::needs_json_escape(bytes); }, put);
  }

  static std::uint8_t* copy(ConstBytes text, std::uint8_t* out, std::uint8_t delimiter) {
    if (text.size() < min_size) return plain_routines.escape_copy(text, out, delimiter);
    const Letters letters(copy_letters);
    const auto needs_escape = [&](Vector bytes) {
      return letters.has_one(bytes) | V::is(bytes, '\\') | V::is(bytes, delimiter);
    };
    const auto put = [&](Vector bytes, ConstBytes source, std::uint8_t * to)
        __attribute__((always_inline)) {
      return widen(letters.change(bytes), needs_escape(bytes), '\\', source, to);
    };
    return escape(text, out, needs_escape, put);
  }

  static std::uint8_t* csv(ConstBytes text, std::uint8_t* out, std::uint8_t quote,
                           std::uint8_t mark) {
    if (text.size() < min_size) return plain_routines.escape_csv(text, out, quote, mark);
    const auto needs_escape = [=](Vector bytes) {
      return V::is(bytes, quote) | V::is(bytes, mark);
    };
    const auto put = [&](Vector bytes, ConstBytes source, std::uint8_t * to)
        __attribute__((always_inline)) {
      return widen(bytes, needs_escape(bytes), mark, source, to);
    };
    return escape(text, out, needs_escape, put);
  }

  static std::uint8_t* hex(ConstBytes bytes, std::uint8_t* out) {
    const Vector digits = in_each_half(hex_digits);
    const Vector each_twice = constant([](std::size_t lane) { return lane / 2; });
    const Vector is_first = constant([](std::size_t lane) { return lane % 2 == 0 ? 0xff : 0; });
    std::size_t at = 0;
    for (; at + Narrow::size <= bytes.size(); at += width / 2) {
      const Vector pairs = V::spread(Narrow::load_unaligned(&bytes[at]), each_twice);
      const Vector nibbles = V::blend(is_first, V::high_nibbles(pairs), pairs & V::each(0x0f));
      V::shuffle_lanes(digits, nibbles).store_unaligned(out + 2 * at);
    }
    return plain_routines.hex(bytes.subspan(at), out + 2 * at);
  }

 private:
  /// A vector whose byte i is `Entry()(i)`.
  template <class Entry>
  [[gnu::always_inline]] static Vector constant(Entry /*entry*/) {
    static constexpr auto lanes = [] {
      std::array<std::uint8_t, width> bytes{};
      for (std::size_t i = 0; i < width; ++i) bytes[i] = static_cast<std::uint8_t>(Entry()(i));
      return bytes;
    }();
    return V::load(lanes.data());
  }

  [[gnu::always_inline]] static Vector in_each_half(const NibbleTable& table) {
    return V::spread(Narrow::load_unaligned(table.data()),
                     constant([](std::size_t lane) { return lane % Narrow::size; }));
  }

  /// The letters that stand for control characters.
  class Letters {
   public:
    [[gnu::always_inline]] explicit Letters(const NibbleTable& table)
        : table_(in_each_half(table)) {}

    [[nodiscard, gnu::always_inline]] Vector has_one(Vector bytes) const {
      return V::less_signed(V::each(0), letter(bytes));
    }
    /// Replaces the bytes that have one. Any letter is greater than its control character.
    [[nodiscard, gnu::always_inline]] Vector change(Vector bytes) const {
      return xsimd::max(bytes, letter(bytes));
    }

   private:
    [[nodiscard, gnu::always_inline]] Vector letter(Vector bytes) const {
      return V::shuffle_lanes(table_, xsimd::min(bytes, V::each(Narrow::size - 1)));
    }

    Vector table_;
  };

  /// The bits of the lanes that hold `source`, which is a vector or less.
  [[gnu::always_inline]] static std::uint32_t first_bits(Vector mask, ConstBytes source) {
    return V::byte_bits(mask) & static_cast<std::uint32_t>((std::uint64_t{1} << source.size()) - 1);
  }

  /// Writes the bytes that stand for `source`, with `mark` before each that is in the mask.
  [[gnu::always_inline]] static std::uint8_t* widen(Vector bytes, Vector mask, std::uint8_t mark,
                                                    ConstBytes source, std::uint8_t* out) {
    const std::uint32_t bits = first_bits(mask, source);
    // Flipping the mark's bits before and after the shuffle turns the zeros of the gaps into marks.
    const Vector flipped = bytes ^ V::each(mark);
#pragma GCC unroll 4
    for (std::size_t at = 0; at < width; at += group_size) {
      const auto group = static_cast<std::uint8_t>(bits >> at);
      const Narrow order = Narrow::load_aligned(widenings.orders[group]) |
                           Narrow(static_cast<std::uint8_t>(at % Narrow::size));
      (V::shuffle(V::narrow(flipped, at / Narrow::size), order) ^ Narrow(mark))
          .store_unaligned(out);
      out += widenings.sizes[group];
    }
    return out - (width - source.size());
  }

  /// Copies the strides that need no escape, and gives the other vectors to `put`.
  template <class Test, class Put>
  [[gnu::always_inline]] static std::uint8_t* escape(ConstBytes text, std::uint8_t* out,
                                                     const Test& needs_escape, const Put& put) {
    const std::uint8_t* from = text.data();
    std::size_t left = text.size();
    for (; left >= V::stride; from += V::stride, left -= V::stride) {
      if (V::any_in_stride(from, needs_escape)) {
        for (std::size_t at = 0; at < V::stride; at += width) {
          out = put(V::load(from + at), {from + at, width}, out);
        }
      } else {
        for (std::size_t at = 0; at < V::stride; at += width) {
          V::load(from + at).store_unaligned(out + at);
        }
        out += V::stride;
      }
    }
    for (; left >= width; from += width, left -= width)
      out = put(V::load(from), {from, width}, out);
    if (left == 0) return out;
    std::uint8_t last[width] = {};
    std::memcpy(last, from, left);
    return put(V::load(last), {from, left}, out);
  }
};

}  // namespace pglz::text

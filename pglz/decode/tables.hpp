// What the vector kernels look up: where the items of a group lie, and how short periods repeat.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "format/format.hpp"

// Hidden, so that position-independent code addresses the tables directly.
#pragma GCC visibility push(hidden)

namespace pglz::decode {

/// How to take apart the 16 bytes that start with some items. An order is an argument for a byte
/// shuffle; its unused places give 0.
struct alignas(64) ItemLayout {
  /// Gathers the first two bytes of each tag into a word. In the layout of a half group, the upper
  /// four words get the third bytes of the long tags.
  std::array<std::uint8_t, 16> tag_order;
  std::array<std::uint8_t, 16> literal_order;
  /// For each tag, how many of these items come before it.
  std::array<std::int16_t, 8> tag_item;
  std::size_t tag_count;
  std::size_t literal_count;
};

/// For each control byte, the layout of its group if no tag is long. Such a group fits 16 bytes.
extern const std::array<ItemLayout, 256> short_group_layouts;

/// With long tags, only half a group is sure to fit.
inline constexpr std::size_t items_per_half = format::items_per_group / 2;
inline constexpr std::size_t half_controls = std::size_t{1} << items_per_half;
/// The tags of a half group start within this many bytes.
inline constexpr std::size_t half_tag_starts = (items_per_half - 1) * format::long_tag_size + 1;

/// Each of four items is a literal, a short tag or a long tag.
extern const std::array<ItemLayout, std::size_t{3} * 3 * 3 * 3> half_layouts;

struct HalfShape {
  std::uint8_t size;    ///< In the stream.
  std::uint8_t layout;  ///< An index into half_layouts.
};

/// The first index has a bit for each byte that would announce a long tag if a tag started there.
/// The second is the four control bits.
extern const std::array<std::array<HalfShape, half_controls>, std::size_t{1} << half_tag_starts>
    half_shapes;

/// How to repeat the first `period` of 16 bytes.
struct Repetition {
  static constexpr std::size_t max_period = 16;
  static constexpr std::size_t size = 32;

  std::array<std::array<std::uint8_t, size>, max_period + 1> order;
  /// The most whole periods in `size` bytes, in bytes.
  std::array<std::uint8_t, max_period + 1> stride;
};

extern const Repetition repetition;

}  // namespace pglz::decode

#pragma GCC visibility pop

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
  /// Gathers the two bytes of each tag into a word.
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

/// An item is a literal, a short tag or a long tag: its size less one is a digit in base 3. The
/// digits of some items, first item lowest, are their *shape*.
inline constexpr std::size_t item_kinds = 3;
inline constexpr std::size_t half_shape_count = item_kinds * item_kinds * item_kinds * item_kinds;

/// The shape of items with these control bits, if no tag is long.
constexpr std::size_t short_shape(std::size_t control) {
  return control == 0 ? 0 : control % 2 + item_kinds * short_shape(control / 2);
}

/// For each shape of half a group, the order that gathers the first two bytes of its tags into the
/// lower four words, and their third bytes into the upper four.
alignas(16) extern const std::array<std::array<std::uint8_t, 16>, half_shape_count> half_tag_orders;

/// How to take half a group apart with a single shuffle.
struct alignas(32) PackedLayout {
  /// The shuffle's input is the half's bytes, and from here on the numbers of its four items.
  static constexpr std::size_t numbers_start = items_per_half * format::long_tag_size;
  /// Its result has this many bytes for each tag: the tag's three, or two and a 0, then its number.
  static constexpr std::size_t tag_size = 4;
  /// The literals take the place of a fourth tag.
  static constexpr std::size_t literals_start = (items_per_half - 1) * tag_size;

  std::array<std::uint8_t, 16> order;
  std::size_t tag_count;
  std::size_t input_size;
};

extern const std::array<PackedLayout, half_shape_count> packed_layouts;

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

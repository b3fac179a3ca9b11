#include "decode/tables.hpp"

namespace pglz::decode {
namespace {

constexpr std::uint8_t gives_zero = 0xff;

/// An item has 1, 2 or 3 bytes. A run of items is written as a number in this base, first item
/// lowest, with each digit one less than the item's size.
constexpr std::size_t item_kinds = 3;

constexpr ItemLayout layout_of(std::size_t items, std::size_t count) {
  ItemLayout layout{};
  layout.tag_order.fill(gives_zero);
  layout.literal_order.fill(gives_zero);
  std::uint8_t at = 0;
  for (std::size_t item = 0; item < count; ++item, items /= item_kinds) {
    const std::size_t size = items % item_kinds + 1;
    if (size == 1) {
      layout.literal_order[layout.literal_count++] = at++;
      continue;
    }
    const std::size_t word = layout.tag_count++;
    layout.tag_item[word] = static_cast<std::int16_t>(item);
    layout.tag_order[2 * word] = at++;
    layout.tag_order[2 * word + 1] = at++;
    if (size == format::long_tag_size) layout.tag_order[2 * (items_per_half + word)] = at++;
  }
  return layout;
}

constexpr HalfShape shape_of(std::size_t long_marks, std::size_t control) {
  std::size_t size = 0;
  std::size_t items = 0;
  for (std::size_t place = 1; place < half_layouts.size(); place *= item_kinds, control >>= 1U) {
    const std::size_t digit = (control & 1U) + (control & long_marks >> size & 1U);
    items += digit * place;
    size += digit + 1;
  }
  return {static_cast<std::uint8_t>(size), static_cast<std::uint8_t>(items)};
}

template <class Table, class Entry>
constexpr Table tabulate(const Entry& entry) {
  Table table{};
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = entry(i);
  return table;
}

}  // namespace

constexpr std::array<ItemLayout, 256> short_group_layouts =
    tabulate<std::array<ItemLayout, 256>>([](std::size_t control) {
      std::size_t items = 0;
      for (std::size_t bit = format::items_per_group; bit-- > 0;) {
        items = items * item_kinds + (control >> bit & 1U);
      }
      return layout_of(items, format::items_per_group);
    });

constexpr decltype(half_layouts) half_layouts =
    tabulate<std::remove_const_t<decltype(half_layouts)>>(
        [](std::size_t items) { return layout_of(items, items_per_half); });

constexpr decltype(half_shapes) half_shapes =
    tabulate<std::remove_const_t<decltype(half_shapes)>>([](std::size_t long_marks) {
      return tabulate<std::array<HalfShape, half_controls>>(
          [=](std::size_t control) { return shape_of(long_marks, control); });
    });

constexpr Repetition repetition = [] {
  Repetition table{};
  for (std::size_t period = 1; period <= Repetition::max_period; ++period) {
    for (std::size_t i = 0; i < Repetition::size; ++i) {
      table.order[period][i] = static_cast<std::uint8_t>(i % period);
    }
    table.stride[period] = static_cast<std::uint8_t>(Repetition::size / period * period);
  }
  return table;
}();

}  // namespace pglz::decode

#include "decode/tables.hpp"

namespace pglz::decode {
namespace {

constexpr std::uint8_t gives_zero = 0xff;

constexpr ItemLayout layout_of(std::size_t shape, std::size_t count) {
  ItemLayout layout{};
  layout.tag_order.fill(gives_zero);
  layout.literal_order.fill(gives_zero);
  std::uint8_t at = 0;
  for (std::size_t item = 0; item < count; ++item, shape /= item_kinds) {
    const std::size_t size = shape % item_kinds + 1;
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

constexpr PackedLayout packed_layout_of(std::size_t shape) {
  PackedLayout layout{};
  layout.order.fill(gives_zero);
  std::size_t literal = PackedLayout::literals_start;
  std::uint8_t at = 0;
  for (std::size_t item = 0; item < items_per_half; ++item, shape /= item_kinds) {
    const std::size_t size = shape % item_kinds + 1;
    if (size == 1) {
      layout.order[literal++] = at++;
      continue;
    }
    const std::size_t tag = layout.tag_count++ * PackedLayout::tag_size;
    for (std::size_t i = 0; i < size; ++i) layout.order[tag + i] = at++;
    layout.order[tag + format::long_tag_size] =
        static_cast<std::uint8_t>(PackedLayout::numbers_start + item);
  }
  layout.input_size = at;
  return layout;
}

template <class Table, class Entry>
constexpr Table tabulate(const Entry& entry) {
  Table table{};
  for (std::size_t i = 0; i < table.size(); ++i) table[i] = entry(i);
  return table;
}

}  // namespace

constexpr std::array<ItemLayout, 256> short_group_layouts = tabulate<std::array<ItemLayout, 256>>(
    [](std::size_t control) { return layout_of(short_shape(control), format::items_per_group); });

alignas(16) constexpr decltype(half_tag_orders) half_tag_orders =
    tabulate<std::remove_const_t<decltype(half_tag_orders)>>([](std::size_t shape) {
      return layout_of(shape, items_per_half).tag_order;
    });

constexpr decltype(packed_layouts) packed_layouts =
    tabulate<std::remove_const_t<decltype(packed_layouts)>>(packed_layout_of);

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

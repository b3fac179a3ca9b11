// Where things lie in a page and in a tuple.
//
// A page has a 24-byte header, then a 4-byte *line pointer* for each item, up to the offset
// `lower`. Free space follows, up to `upper`, and then the tuples, up to `special`. Only an index
// or a sequence keeps anything after that.
//
// A tuple has a 23-byte header, a bit for each column if any is null, and padding. Its fields
// follow, from the offset that the header's last byte gives.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "pglz/heap.hpp"
#include "toast/layout.hpp"

namespace pglz::heap {

inline constexpr std::size_t page_checksum_at = 8;
inline constexpr std::size_t page_flags_at = 10;
inline constexpr std::size_t page_lower_at = 12;
inline constexpr std::size_t page_upper_at = 14;
inline constexpr std::size_t page_special_at = 16;
/// The page's size plus the layout's version, which has been 4 since PostgreSQL 8.3.
inline constexpr std::size_t page_size_at = 18;
inline constexpr std::size_t page_layout_version = 4;
inline constexpr std::size_t page_header_size = 24;
inline constexpr std::size_t line_pointer_size = 4;

inline constexpr unsigned page_all_visible_flag = 0x04;
inline constexpr unsigned page_known_flags = 0x07;

inline constexpr std::size_t tuple_xmin_at = 0;
inline constexpr std::size_t tuple_xmax_at = 4;
/// The ctid of the row's next version: the block's high and low halves, and the item.
inline constexpr std::size_t tuple_link_at = 12;
inline constexpr std::size_t tuple_column_count_at = 18;
inline constexpr std::size_t tuple_flags_at = 20;
inline constexpr std::size_t tuple_fields_offset_at = 22;
inline constexpr std::size_t tuple_header_size = 23;

inline constexpr unsigned tuple_column_count_mask = 0x07ff;
inline constexpr unsigned tuple_has_nulls_flag = 0x0001;

/// Of the widest numbers, on every 64-bit machine.
inline constexpr std::size_t widest_alignment = 8;
inline constexpr std::size_t narrow_alignment = 4;

constexpr bool is_possible(const Format& format) {
  return std::has_single_bit(format.page_size) && format.page_size >= min_page_size &&
         format.page_size <= max_page_size &&
         (format.alignment == narrow_alignment || format.alignment == widest_alignment);
}

/// `alignment` is a power of two.
constexpr std::size_t align_up(std::size_t offset, std::size_t alignment) {
  return (offset + alignment - 1) & ~(alignment - 1);
}

inline unsigned half_word_at(ConstBytes bytes, std::size_t at, const Format& format) {
  return toast::load_as<std::uint16_t>(&bytes[at], format.byte_order);
}

inline std::uint32_t word_at(ConstBytes bytes, std::size_t at, const Format& format) {
  return toast::load_word(&bytes[at], format.byte_order);
}

/// What every function that takes a page checks first.
inline Result check_extent(ConstBytes page, const Format& format) {
  if (!is_possible(format)) return {Status::invalid_argument};
  if (page.size() < format.page_size) return {Status::truncated_value, 0, page.size()};
  return {};
}

}  // namespace pglz::heap

// Finds a tuple by its line pointer, and tells its state.
#include <algorithm>

#include "heap/fate.hpp"
#include "heap/page_layout.hpp"

namespace pglz::heap {
namespace {

/// What has been learnt of the two transactions. PostgreSQL calls these the hint bits.
constexpr unsigned xmin_committed_flag = 0x0100;
/// Unless the flag above is set too, which marks a tuple that is older than every transaction.
constexpr unsigned xmin_aborted_flag = 0x0200;
constexpr unsigned xmax_committed_flag = 0x0400;
constexpr unsigned xmax_aborted_flag = 0x0800;

constexpr unsigned xmax_only_locks_flag = 0x0080;
constexpr unsigned xmax_is_group_flag = 0x1000;
/// Before PostgreSQL 9.3 the second of these alone marked a lock, and upgrades keep such tuples.
constexpr unsigned key_share_lock_flag = 0x0010;
constexpr unsigned exclusive_lock_flag = 0x0040;
/// Before PostgreSQL 12 a row could have a 4-byte OID at the end of its header.
constexpr unsigned has_oid_flag = 0x0008;

/// Smaller numbers than this, but 0, stand for transactions that always count as committed.
constexpr std::uint32_t first_ordinary_transaction = 3;

struct LinePointer {
  std::size_t offset;
  bool holds_tuple;
  std::size_t size;
};

/// Three bit fields, which a compiler fills from the low end or the high end of the word.
LinePointer read_line_pointer(std::uint32_t word, toast::ByteOrder order) {
  constexpr unsigned number_bits = 15;
  constexpr unsigned use_bits = 2;
  constexpr unsigned normal_use = 1;
  const std::size_t low = word % (1U << number_bits);
  const std::size_t high = word >> (number_bits + use_bits);
  const bool normal = (word >> number_bits) % (1U << use_bits) == normal_use;
  return order == toast::ByteOrder::big ? LinePointer{high, normal, low}
                                        : LinePointer{low, normal, high};
}

bool may_be_deleted(const Tuple& tuple, unsigned flags) {
  constexpr unsigned lock_flags = xmax_is_group_flag | key_share_lock_flag | exclusive_lock_flag;
  return tuple.xmax != 0 && (flags & (xmax_aborted_flag | xmax_only_locks_flag)) == 0 &&
         (flags & lock_flags) != exclusive_lock_flag;
}

std::size_t header_size(const Tuple& tuple, unsigned flags, const Format& format) {
  const std::size_t null_bits = (flags & tuple_has_nulls_flag) != 0 ? tuple.column_count : 0;
  const std::size_t oid_size = (flags & has_oid_flag) != 0 ? toast::word_size : 0;
  return align_up(tuple_header_size + (null_bits + 7) / 8 + oid_size, format.alignment);
}

}  // namespace

Fates noted_fates(ConstBytes page, const Tuple& tuple, const Format& format) {
  const unsigned flags = half_word_at(tuple.bytes, tuple_flags_at, format);
  const bool committed = (flags & xmin_committed_flag) != 0;
  // An INSERT ... ON CONFLICT that loses its race takes its tuples back by clearing xmin.
  if (!committed && ((flags & xmin_aborted_flag) != 0 || tuple.xmin == 0)) {
    return {Fate::aborted, Fate::aborted};
  }
  if ((half_word_at(page, page_flags_at, format) & page_all_visible_flag) != 0) {
    return {Fate::committed, Fate::aborted};
  }
  const Fate insertion =
      committed || tuple.xmin < first_ordinary_transaction ? Fate::committed : Fate::unknown;
  if (!may_be_deleted(tuple, flags)) return {insertion, Fate::aborted};
  if ((flags & xmax_is_group_flag) != 0) return {insertion, Fate::unknown, true};
  if ((flags & xmax_committed_flag) != 0) return {Fate::committed, Fate::committed};
  return {insertion, Fate::unknown};
}

State state_of(const Tuple& tuple, const Fates& fates, bool has_successor) {
  if (fates.insertion == Fate::aborted) return State::aborted;
  // What one transaction inserts and removes is gone however that ends.
  const bool is_gone = fates.insertion == Fate::unknown && fates.removal == Fate::unknown &&
                       !fates.removed_by_group && tuple.xmin == tuple.xmax;
  if (fates.removal == Fate::committed || is_gone) {
    return has_successor ? State::replaced : State::deleted;
  }
  if (fates.insertion == Fate::unfinished) return State::probably_aborted;
  if (fates.removal == Fate::unknown) {
    return has_successor ? State::probably_replaced : State::probably_deleted;
  }
  const bool is_certain = fates.insertion == Fate::committed && fates.removal == Fate::aborted;
  return is_certain ? State::live : State::probably_live;
}

bool links_to(const Tuple& tuple, std::uint32_t block, std::size_t item, const Format& format) {
  const auto part = [&](std::size_t index) {
    return half_word_at(tuple.bytes, tuple_link_at + index * sizeof(std::uint16_t), format);
  };
  return (part(0) << 16U | part(1)) == block && part(2) == item;
}

Result read_tuple(ConstBytes page, std::size_t item, const Format& format, Tuple& tuple) noexcept {
  tuple = {};
  if (const Result extent = check_extent(page, format); !extent) return extent;
  const std::size_t lower = std::clamp<std::size_t>(half_word_at(page, page_lower_at, format),
                                                    page_header_size, format.page_size);
  if (item == 0 || item > (lower - page_header_size) / line_pointer_size) {
    return {Status::invalid_argument};
  }
  const std::size_t pointer_at = page_header_size + (item - 1) * line_pointer_size;
  const LinePointer pointer =
      read_line_pointer(word_at(page, pointer_at, format), format.byte_order);
  // A table never keeps the bytes of an item that is unused, dead, or leads to another.
  if (!pointer.holds_tuple && pointer.size == 0) return {};
  if (!pointer.holds_tuple || pointer.size < tuple_header_size ||
      pointer.offset < std::max<std::size_t>(lower, half_word_at(page, page_upper_at, format)) ||
      pointer.offset % format.alignment != 0 || pointer.offset + pointer.size > format.page_size) {
    return {Status::damaged_tuple, 0, pointer_at};
  }

  const ConstBytes bytes = page.subspan(pointer.offset, pointer.size);
  Tuple found{
      .bytes = bytes,
      .xmin = word_at(bytes, tuple_xmin_at, format),
      .xmax = word_at(bytes, tuple_xmax_at, format),
      .column_count = half_word_at(bytes, tuple_column_count_at, format) & tuple_column_count_mask};
  const unsigned flags = half_word_at(bytes, tuple_flags_at, format);
  const std::size_t fields_offset = bytes[tuple_fields_offset_at];
  if (found.column_count > max_columns || fields_offset > bytes.size() ||
      fields_offset != header_size(found, flags, format)) {
    return {Status::damaged_tuple, 0, pointer.offset + tuple_fields_offset_at};
  }
  found.state = state_of(found, noted_fates(page, found, format), false);
  tuple = found;
  return {Status::ok, bytes.size()};
}

}  // namespace pglz::heap

// Cuts a tuple into its fields.
//
// A tuple records neither types nor boundaries. Each field that isn't null follows the last, after
// padding to its type's alignment. A datum with a 1-byte header, or a pointer, is not padded.
// Padding is always zeros and such a header never is, so one byte tells them apart.
#include "heap/fields.hpp"

#include <algorithm>
#include <array>

#include "heap/page_layout.hpp"

namespace pglz::heap {
namespace {

/// Reads less than toast::inspect(), so that a datum which is damaged inside doesn't hide the
/// fields after it. 0 if there is no telling.
std::size_t datum_size(ConstBytes rest, toast::ByteOrder order) {
  if (rest.empty()) return 0;
  const bool big = order == toast::ByteOrder::big;
  const std::uint8_t short_flag = toast::short_header(0, order);
  if (rest[0] == short_flag) {
    const std::uint8_t tag = rest.size() > toast::pointer_tag_at ? rest[toast::pointer_tag_at] : 0;
    if (tag == toast::wide_pointer_tag) return toast::wide_pointer_size;
    return tag == toast::on_disk_tag ? toast::pointer_size : 0;
  }
  if ((rest[0] & short_flag) != 0) return big ? rest[0] - short_flag : rest[0] >> 1U;
  if (rest.size() < toast::plain_header_size) return 0;
  const std::uint32_t word = toast::load_word(rest.data(), order);
  const std::size_t size = big ? word & toast::size_mask : word >> toast::flag_bits;
  return size >= toast::plain_header_size ? size : 0;
}

/// Returns the field that follows offset `at`, or no bytes if none can.
ConstBytes next_field(ConstBytes tuple, std::size_t at, const Type& type, const Format& format) {
  if (at == tuple.size()) return {};
  const bool is_datum = type.size == 0;
  const bool unpadded = is_datum && (tuple[at] & toast::short_header(0, format.byte_order)) != 0;
  std::size_t start = unpadded ? at : align_up(at, std::min(type.alignment, format.alignment));
  // No header is all zeros, so such a word is padding.
  if (type.kind == Kind::access_list && start + toast::word_size <= tuple.size() &&
      word_at(tuple, start, format) == 0) {
    start = align_up(start, format.alignment);
  }
  if (start > tuple.size()) return {};
  if (std::any_of(&tuple[at], tuple.data() + start, [](std::uint8_t pad) { return pad != 0; })) {
    return {};
  }
  const ConstBytes rest = tuple.subspan(start);
  const std::size_t size = is_datum ? datum_size(rest, format.byte_order) : type.size;
  return rest.first(size <= rest.size() ? size : 0);
}

}  // namespace

FieldCutter::FieldCutter(const Tuple& tuple, const Format& format)
    : bytes_(tuple.bytes), column_count_(tuple.column_count), format_(format) {
  // The caller may have made the tuple up.
  if (is_possible(format) && bytes_.size() >= tuple_header_size && column_count_ <= max_columns) {
    has_nulls_ = (half_word_at(bytes_, tuple_flags_at, format) & tuple_has_nulls_flag) != 0;
    at_ = bytes_[tuple_fields_offset_at];
  }
  if (at_ > bytes_.size() || at_ < tuple_header_size + (has_nulls_ ? (column_count_ + 7) / 8 : 0)) {
    outcome_ = {Status::invalid_argument};
  }
}

Field FieldCutter::next(const Type& type) {
  if (outcome_ && !std::has_single_bit(type.alignment)) outcome_ = {Status::invalid_argument};
  const std::size_t column = column_++;
  if (!outcome_ || column >= column_count_) return {};
  if (has_nulls_ && (bytes_[tuple_header_size + column / 8] >> column % 8 & 1U) == 0) {
    return {Presence::null};
  }
  const ConstBytes field = next_field(bytes_, at_, type, format_);
  if (field.empty()) {
    outcome_ = {Status::column_mismatch, column, at_};
    return {};
  }
  at_ = static_cast<std::size_t>(field.data() - bytes_.data()) + field.size();
  return {Presence::present, field};
}

Result FieldCutter::verdict() const {
  if (!outcome_) return outcome_;
  if (column_ >= column_count_ && at_ != bytes_.size()) {
    return {Status::column_mismatch, column_count_, at_};
  }
  return {Status::ok, column_};
}

Result read_fields(const Tuple& tuple, std::span<const Type> types, const Format& format,
                   std::span<Field> fields) noexcept {
  if (fields.size() < types.size()) return {Status::output_too_small};
  FieldCutter cutter(tuple, format);
  for (std::size_t column = 0; column < types.size(); ++column) {
    fields[column] = cutter.next(types[column]);
  }
  return cutter.verdict();
}

std::size_t chunk_size(const Format& format) noexcept {
  // The server makes chunks as large as they can be with four on a page.
  constexpr std::size_t chunks_per_page = 4;
  constexpr std::size_t id_number_and_header_size = 3 * toast::word_size;
  if (!is_possible(format)) return 0;
  const std::size_t room =
      format.page_size - page_header_size - chunks_per_page * line_pointer_size;
  const std::size_t tuple_size = room / chunks_per_page / format.alignment * format.alignment;
  return tuple_size - align_up(tuple_header_size, format.alignment) - id_number_and_header_size;
}

Result read_chunk(const Tuple& tuple, const Format& format, Chunk& chunk) noexcept {
  constexpr Type number{toast::word_size, toast::word_size};
  constexpr std::array<Type, 3> types = {number, number, Type{}};
  std::array<Field, types.size()> fields;
  if (const Result read = read_fields(tuple, types, format, fields); !read) {
    return {read.status, 0, read.position};
  }
  const auto is_present = [](const Field& field) { return field.presence == Presence::present; };
  if (tuple.column_count != types.size() ||
      !std::all_of(fields.begin(), fields.end(), is_present)) {
    return {Status::column_mismatch, 0, tuple_column_count_at};
  }

  const Chunk found{word_at(fields[0].bytes, 0, format), word_at(fields[1].bytes, 0, format)};
  const ConstBytes datum = fields[2].bytes;
  toast::Header header;
  const bool plain = toast::inspect(datum, header, {format.byte_order}) &&
                     header.form != toast::Form::external && header.form != toast::Form::compressed;
  const std::size_t full_size = chunk_size(format);
  if (!plain || header.raw_size == 0 || header.raw_size > full_size || found.value_id == 0 ||
      found.number > toast::max_value_size / full_size) {
    return {Status::column_mismatch, 0, tuple.bytes[tuple_fields_offset_at]};
  }
  chunk = {found.value_id, found.number, datum.subspan(header.header_size)};
  return {Status::ok, chunk.data.size()};
}

}  // namespace pglz::heap

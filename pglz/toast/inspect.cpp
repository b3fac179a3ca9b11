// Reads and checks headers.
#include <algorithm>

#include "format/format.hpp"
#include "pglz/toast.hpp"
#include "toast/layout.hpp"

namespace pglz::toast {
namespace {

/// Each byte that lengthens an lz4 match adds at most this much output.
constexpr std::size_t lz4_max_expansion = 255;

Result truncated(ConstBytes bytes) {
  return {Status::truncated_value, 0, bytes.size()};
}

Result bad_header(std::size_t position) {
  return {Status::bad_header, 0, position};
}

/// Sets the method from `word`, and checks that it can get the raw size from `compressed_size`
/// bytes. So a few damaged bytes can't make a caller allocate a gigabyte.
Result read_method(std::uint32_t word, std::size_t position, std::size_t compressed_size,
                   Header& header) {
  const std::uint32_t code = word >> size_bits;
  if (code != pglz_code && code != lz4_code) return {Status::unsupported, 0, position};
  header.method = code == lz4_code ? Method::lz4 : Method::pglz;
  const std::uint64_t expansion = code == lz4_code ? lz4_max_expansion : format::max_expansion;
  return header.raw_size <= expansion * compressed_size ? Result{} : bad_header(position);
}

/// For a header whose sizes are set, and whose last word is the one before the stream.
Result read_stream_word(ConstBytes datum, ByteOrder order, Header& header) {
  if (datum.size() < header.header_size) return truncated(datum);
  const std::size_t position = header.header_size - word_size;
  const std::uint32_t word = load_word(&datum[position], order);
  header.form = Form::compressed;
  header.stored_size = header.datum_size - header.header_size;
  header.raw_size = word & size_mask;
  return read_method(word, position, header.datum_size - position, header);
}

Result read_pointer(ConstBytes datum, ByteOrder order, Header& header) {
  if (datum.size() <= pointer_tag_at) return truncated(datum);
  if (datum[pointer_tag_at] != on_disk_tag) return {Status::unsupported, 0, pointer_tag_at};
  if (datum.size() < pointer_size) return truncated(datum);

  const std::uint32_t plain_size = load_word(&datum[pointer_raw_size_at], order);
  if (plain_size < plain_header_size || plain_size > size_mask) {
    return bad_header(pointer_raw_size_at);
  }
  const std::uint32_t stored_word = load_word(&datum[pointer_stored_size_at], order);
  header = {.form = Form::external,
            .header_size = pointer_size,
            .datum_size = pointer_size,
            .stored_size = stored_word & size_mask,
            .raw_size = plain_size - plain_header_size,
            .value_id = load_word(&datum[pointer_value_id_at], order),
            .table_id = load_word(&datum[pointer_table_id_at], order)};

  // Only the sizes tell whether the value is compressed: "no method" and pglz have the same code.
  if (stored_word == header.raw_size) return {};
  const Result method =
      read_method(stored_word, pointer_stored_size_at, header.stored_size, header);
  if (!method) return method;
  const bool shrinks = header.stored_size > word_size && header.stored_size < header.raw_size;
  return shrinks ? Result{} : bad_header(pointer_stored_size_at);
}

Result read_plain(Form form, std::size_t header_size, Header& header) {
  if (header.datum_size < header_size) return bad_header(0);
  header.form = form;
  header.header_size = header_size;
  header.raw_size = header.stored_size = header.datum_size - header_size;
  return {};
}

Result read_header(ConstBytes datum, ByteOrder order, Header& header) {
  if (datum.empty()) return truncated(datum);
  const bool big = order == ByteOrder::big;
  const std::uint8_t short_flag = short_header(0, order);
  if (datum[0] == short_flag) return read_pointer(datum, order, header);
  if ((datum[0] & short_flag) != 0) {
    header.datum_size = big ? datum[0] - short_flag : datum[0] >> 1U;
    return read_plain(Form::short_plain, short_header_size, header);
  }

  if (datum.size() < plain_header_size) return truncated(datum);
  const std::uint32_t word = load_word(datum.data(), order);
  header.datum_size = big ? word & size_mask : word >> flag_bits;
  if ((word & compressed_flag(order)) == 0) {
    return read_plain(Form::plain, plain_header_size, header);
  }
  if (header.datum_size < compressed_header_size) return bad_header(0);
  header.header_size = compressed_header_size;
  return read_stream_word(datum, order, header);
}

Result accept(const Header& found, const Options& options, Header& header) {
  header = found;
  if (found.raw_size > std::min(options.max_size, max_value_size)) return {Status::too_large};
  return {Status::ok, found.raw_size};
}

}  // namespace

Result inspect(ConstBytes datum, Header& header, const Options& options) noexcept {
  Header found;
  const Result result = read_header(datum, options.byte_order, found);
  return result ? accept(found, options, header) : result;
}

bool is_newer_pointer(ConstBytes datum, ByteOrder order) noexcept {
  return datum.size() >= wide_pointer_size && datum[0] == short_header(0, order) &&
         datum[pointer_tag_at] == wide_pointer_tag;
}

Result inspect_stored(ConstBytes stored, std::size_t stored_size, Header& header,
                      const Options& options) noexcept {
  if (stored_size <= word_size || stored_size > max_value_size) return bad_header(0);
  Header found{.header_size = word_size, .datum_size = stored_size};
  const Result result = read_stream_word(stored, options.byte_order, found);
  if (!result) return result;
  return found.raw_size > stored_size ? accept(found, options, header) : bad_header(0);
}

}  // namespace pglz::toast

// Writes headers, and whole datums by PostgreSQL's rules.
#include <algorithm>
#include <cstring>

#include "pglz/encode.hpp"
#include "pglz/toast.hpp"
#include "toast/layout.hpp"

namespace pglz::toast {
namespace {

constexpr std::size_t row_header_size = 24;
/// PostgreSQL leaves a datum alone unless it is larger than a padded pointer.
constexpr std::size_t max_untoasted_size = 24;
/// It keeps a compressed datum only if that is this much smaller than the bare value.
constexpr std::size_t min_saving = 3;

bool fits_row(std::size_t datum_size, const StoreOptions& options) {
  return row_header_size + datum_size <= options.threshold;
}

Header plain_header(std::size_t raw_size) {
  const bool is_short = short_header_size + raw_size <= max_short_datum_size;
  const std::size_t header_size = is_short ? short_header_size : plain_header_size;
  return {.form = is_short ? Form::short_plain : Form::plain,
          .header_size = header_size,
          .datum_size = header_size + raw_size,
          .stored_size = raw_size,
          .raw_size = raw_size};
}

Header compressed_header(std::size_t raw_size, std::size_t stream_size) {
  return {.form = Form::compressed,
          .method = Method::pglz,
          .header_size = compressed_header_size,
          .datum_size = compressed_header_size + stream_size,
          .stored_size = stream_size,
          .raw_size = raw_size};
}

Header pointer_to(const Header& datum, const StoreOptions& options) {
  return {.form = Form::external,
          .method = datum.method,
          .header_size = pointer_size,
          .datum_size = pointer_size,
          .stored_size = datum.stored_size + (datum.method == Method::none ? 0 : word_size),
          .raw_size = datum.raw_size,
          .value_id = options.value_id,
          .table_id = options.table_id};
}

/// Writes all that precedes the stream or the plain value. The method is never lz4.
void write_header(const Header& header, std::uint8_t* to, ByteOrder order) {
  switch (header.form) {
    case Form::short_plain:
      *to = short_header(header.datum_size, order);
      break;
    case Form::plain:
      store_word(to, size_word(header.datum_size, order), order);
      break;
    case Form::compressed:
      store_word(to, size_word(header.datum_size, order) | compressed_flag(order), order);
      store_word(to + word_size, stream_word(header.raw_size, header.method), order);
      break;
    case Form::external:
      *to = short_header(0, order);
      to[pointer_tag_at] = on_disk_tag;
      store_word(to + pointer_raw_size_at, plain_header_size + header.raw_size, order);
      store_word(to + pointer_stored_size_at, header.stored_size, order);
      store_word(to + pointer_value_id_at, header.value_id, order);
      store_word(to + pointer_table_id_at, header.table_id, order);
      if (header.method != Method::none) {
        store_word(to + pointer_size, stream_word(header.raw_size, header.method), order);
      }
      break;
  }
}

Result write_inline_header(const Header& header, MutableBytes output, ByteOrder order) {
  if (output.size() < header.header_size) return {Status::output_too_small};
  write_header(header, output.data(), order);
  return {Status::ok, header.header_size};
}

/// Compresses to where an inline datum has its stream. Status::gave_up if the value stays plain.
Result try_compress(ConstBytes value, MutableBytes output, const CompressOptions& options) {
  const std::size_t limit = max_stream_size(value.size());
  if (limit == 0 || output.size() <= compressed_header_size) return {Status::gave_up};
  const MutableBytes room = output.subspan(compressed_header_size);
  // If it is `output` that is too small, the plain value won't fit either, and that is reported.
  const Result result = compress(value, room.first(std::min(limit, room.size())), options);
  return result.status == Status::output_too_small ? Result{Status::gave_up} : result;
}

}  // namespace

std::size_t max_stream_size(std::size_t raw_size) noexcept {
  constexpr std::size_t overhead = compressed_header_size + min_saving;
  return raw_size > overhead && raw_size <= max_value_size ? raw_size - overhead : 0;
}

Result write_plain_header(std::size_t raw_size, MutableBytes output,
                          ByteOrder byte_order) noexcept {
  if (raw_size > max_value_size) return {Status::too_large};
  const Header header{.header_size = plain_header_size, .datum_size = plain_header_size + raw_size};
  return write_inline_header(header, output, byte_order);
}

Result write_compressed_header(std::size_t raw_size, std::size_t stream_size, MutableBytes output,
                               ByteOrder byte_order) noexcept {
  if (raw_size > max_value_size) return {Status::too_large};
  if (stream_size == 0 || stream_size > max_stream_size(raw_size)) {
    return {Status::invalid_argument};
  }
  return write_inline_header(compressed_header(raw_size, stream_size), output, byte_order);
}

std::size_t store_bound(std::size_t raw_size) noexcept {
  return pointer_size + std::min(raw_size, max_value_size);
}

Result store(ConstBytes value, MutableBytes output, Header& header,
             const StoreOptions& options) noexcept {
  if (value.size() > max_value_size) return {Status::too_large};
  if (options.value_id > UINT32_MAX) return {Status::invalid_argument};

  Header datum = plain_header(value.size());
  ConstBytes body = value;
  if (!fits_row(datum.datum_size, options) && datum.datum_size > max_untoasted_size) {
    const Result stream = try_compress(value, output, options.compression);
    if (stream) {
      datum = compressed_header(value.size(), stream.size);
      body = output.subspan(compressed_header_size, stream.size);
    } else if (stream.status != Status::gave_up) {
      return {stream.status};
    }
    if (!fits_row(datum.datum_size, options)) datum = pointer_to(datum, options);
  }

  const std::size_t size = datum.header_size + datum.stored_size;
  if (output.size() < size) return {Status::output_too_small};
  if (!body.empty()) std::memmove(&output[size - body.size()], body.data(), body.size());
  write_header(datum, output.data(), options.byte_order);
  header = datum;
  return {Status::ok, size};
}

}  // namespace pglz::toast

// The C interface to stored values.
#include "pglz/toast.hpp"

#include "capi/convert.hpp"
#include "capi/options.hpp"
#include "capi/toast_types.hpp"
#include "pglz/libpglz_toast.h"

namespace {

namespace toast = pglz::toast;
using pglz::capi::from_c;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

static_assert(LIBPGLZ_TOAST_MAX_HEADER_SIZE == toast::max_header_size);
static_assert(LIBPGLZ_TOAST_MAX_VALUE_SIZE == toast::max_value_size);

/// For the functions that also fill in a header.
libpglz_result to_c(const pglz::Result& result, const toast::Header& found,
                    libpglz_toast_header* header) {
  if (header != nullptr) *header = to_c(found);
  return to_c(result);
}

}  // namespace

bool libpglz_toast_deliver(libpglz_toast_chunk_sink* sink, size_t number, const void* chunk,
                           size_t size) {
  return reinterpret_cast<toast::ChunkSink*>(sink)->deliver(number, {chunk, size});
}

bool libpglz_toast_supports(libpglz_toast_method method) {
  return toast::supports(from_c_enum<toast::Method>(method));
}

libpglz_result libpglz_toast_inspect(const void* datum, size_t datum_size,
                                     libpglz_toast_header* header,
                                     const libpglz_toast_options* options) {
  toast::Header found;
  const pglz::Result result = toast::inspect({datum, datum_size}, found, from_c(options));
  return to_c(result, found, header);
}

libpglz_result libpglz_toast_decompress(const void* datum, size_t datum_size, void* dst,
                                        size_t capacity, const libpglz_toast_options* options) {
  return to_c(toast::decompress({datum, datum_size}, {dst, capacity}, from_c(options)));
}

libpglz_result libpglz_toast_decompress_slice(const void* datum, size_t datum_size, size_t offset,
                                              void* dst, size_t length,
                                              const libpglz_toast_options* options,
                                              const libpglz_read_options* read) {
  pglz::SeekIndex index;
  return to_c(toast::decompress_slice({datum, datum_size}, offset, {dst, length}, from_c(options),
                                      pglz::capi::read_options(read, index)));
}

libpglz_result libpglz_toast_decompress_suffix(const void* datum, size_t datum_size, void* dst,
                                               size_t length, const libpglz_toast_options* options,
                                               const libpglz_read_options* read) {
  pglz::SeekIndex index;
  return to_c(toast::decompress_suffix({datum, datum_size}, {dst, length}, from_c(options),
                                       pglz::capi::read_options(read, index)));
}

libpglz_result libpglz_toast_inspect_stored(const void* stored, size_t available,
                                            size_t stored_size, libpglz_toast_header* header,
                                            const libpglz_toast_options* options) {
  toast::Header found;
  const pglz::Result result =
      toast::inspect_stored({stored, available}, stored_size, found, from_c(options));
  return to_c(result, found, header);
}

libpglz_result libpglz_toast_decompress_stored(const void* stored, size_t stored_size, void* dst,
                                               size_t capacity,
                                               const libpglz_toast_options* options) {
  return to_c(toast::decompress_stored({stored, stored_size}, {dst, capacity}, from_c(options)));
}

size_t libpglz_toast_max_stream_size(size_t raw_size) {
  return toast::max_stream_size(raw_size);
}

libpglz_result libpglz_toast_write_plain_header(size_t raw_size, void* dst, size_t capacity,
                                                libpglz_toast_byte_order byte_order) {
  return to_c(toast::write_plain_header(raw_size, {dst, capacity},
                                        from_c_enum<toast::ByteOrder>(byte_order)));
}

libpglz_result libpglz_toast_write_compressed_header(size_t raw_size, size_t stream_size, void* dst,
                                                     size_t capacity,
                                                     libpglz_toast_byte_order byte_order) {
  return to_c(toast::write_compressed_header(raw_size, stream_size, {dst, capacity},
                                             from_c_enum<toast::ByteOrder>(byte_order)));
}

size_t libpglz_toast_store_bound(size_t raw_size) {
  return toast::store_bound(raw_size);
}

libpglz_result libpglz_toast_store(const void* value, size_t raw_size, void* dst, size_t capacity,
                                   libpglz_level level, libpglz_toast_header* header,
                                   const libpglz_toast_store_options* options) {
  const libpglz_toast_store_options given =
      options != nullptr ? *options : libpglz_toast_store_options{};
  toast::StoreOptions converted{
      .compression = pglz::capi::compress_options(level, given.compression),
      .byte_order = from_c_enum<toast::ByteOrder>(given.byte_order),
      .threshold = given.threshold != 0 ? given.threshold : toast::default_threshold,
      .value_id = given.value_id,
      .table_id = given.table_id};
  if (given.compression == nullptr) converted.compression.strategy = pglz::default_strategy;

  toast::Header stored;
  const pglz::Result result = toast::store({value, raw_size}, {dst, capacity}, stored, converted);
  return to_c(result, stored, header);
}

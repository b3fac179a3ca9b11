// The C interface to writing stored values. It is apart so that a program that only reads them
// doesn't link the compressor.
#include "capi/convert.hpp"
#include "capi/options.hpp"
#include "capi/toast_types.hpp"
#include "pglz/libpglz_toast.h"
#include "pglz/toast.hpp"

namespace toast = pglz::toast;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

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

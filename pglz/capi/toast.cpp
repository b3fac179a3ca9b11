// The C interface to reading stored values.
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

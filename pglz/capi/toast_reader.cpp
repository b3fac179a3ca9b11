// The C interface to an open value.
#include "capi/options.hpp"
#include "capi/toast_types.hpp"

namespace {

namespace toast = pglz::toast;
using pglz::capi::from_c;
using pglz::capi::to_c;

toast::Options keep(libpglz_toast_reader* reader, const libpglz_toast_options* options) {
  reader->options = options != nullptr ? *options : libpglz_toast_options{};
  return from_c(&reader->options);
}

}  // namespace

libpglz_result libpglz_toast_reader_create(void* (*allocate)(void* context, size_t size),
                                           void (*release)(void* context, void* memory),
                                           void* context, libpglz_toast_reader** reader) {
  return pglz::capi::create_handle({allocate, release, context}, reader);
}

void libpglz_toast_reader_destroy(libpglz_toast_reader* reader) {
  pglz::capi::destroy_handle(reader);
}

void libpglz_toast_reader_set_cancel(libpglz_toast_reader* reader, const libpglz_cancel* cancel) {
  reader->reader.set_cancel(from_c(cancel));
}

void libpglz_toast_reader_refuse_repeats(libpglz_toast_reader* reader, bool refuse) {
  reader->reader.refuse_repeats(refuse);
}

libpglz_result libpglz_toast_reader_open(libpglz_toast_reader* reader, const libpglz_source* datum,
                                         const libpglz_toast_options* options) {
  return to_c(reader->reader.open(from_c(*datum), keep(reader, options)));
}

libpglz_result libpglz_toast_reader_open_joined(libpglz_toast_reader* reader, const void* datum,
                                                size_t datum_size, const libpglz_source* stored,
                                                const libpglz_toast_options* options) {
  return to_c(reader->reader.open({datum, datum_size}, from_c(*stored), keep(reader, options)));
}

libpglz_result libpglz_toast_reader_open_stored(libpglz_toast_reader* reader,
                                                const libpglz_source* stored,
                                                const libpglz_toast_options* options) {
  return to_c(reader->reader.open_stored(from_c(*stored), keep(reader, options)));
}

libpglz_result libpglz_toast_reader_open_plain(libpglz_toast_reader* reader,
                                               const libpglz_source* stored,
                                               const libpglz_toast_options* options) {
  return to_c(reader->reader.open_plain(from_c(*stored), keep(reader, options)));
}

libpglz_result libpglz_toast_reader_open_stream(libpglz_toast_reader* reader,
                                                const libpglz_source* stream, size_t raw_size) {
  return to_c(reader->reader.open_stream(from_c(*stream), raw_size));
}

libpglz_toast_header libpglz_toast_reader_header(const libpglz_toast_reader* reader) {
  return to_c(reader->reader.header());
}

libpglz_result libpglz_toast_reader_read(libpglz_toast_reader* reader, size_t offset, void* dst,
                                         size_t length, const libpglz_read_options* options) {
  pglz::SeekIndex index;
  return to_c(reader->reader.read(offset, {dst, length}, pglz::capi::read_options(options, index)));
}

libpglz_result libpglz_toast_reader_read_as_file(libpglz_toast_reader* reader, size_t offset,
                                                 void* dst, size_t length,
                                                 size_t* read_from_start) {
  return to_c(reader->reader.read_as_file(offset, {dst, length}, *read_from_start));
}

libpglz_result libpglz_toast_reader_prefix(libpglz_toast_reader* reader, size_t length,
                                           const void** bytes) {
  pglz::ConstBytes view;
  const pglz::Result result = reader->reader.prefix(length, view);
  *bytes = view.data();
  return to_c(result);
}

libpglz_result libpglz_toast_reader_read_all(libpglz_toast_reader* reader, void* dst,
                                             size_t capacity) {
  return to_c(reader->reader.read_all({dst, capacity}));
}

libpglz_result libpglz_toast_reader_detoast(libpglz_toast_reader* reader, const void** datum) {
  pglz::ConstBytes view;
  const pglz::Result result = reader->reader.detoast(view);
  *datum = view.data();
  return to_c(result);
}

libpglz_result libpglz_toast_reader_stream(libpglz_toast_reader* reader, size_t offset,
                                           size_t limit, const void** piece) {
  pglz::ConstBytes view;
  const pglz::Result result = reader->reader.stream(offset, view, limit);
  *piece = view.data();
  return to_c(result);
}

libpglz_result libpglz_toast_reader_validate(libpglz_toast_reader* reader) {
  return to_c(reader->reader.validate());
}

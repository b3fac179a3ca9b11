// Conversions of the C interface's types for stored values.
#pragma once

#include "capi/convert.hpp"
#include "pglz/libpglz_toast.h"
#include "pglz/toast_reader.hpp"
#include "toast/growing_buffer.hpp"

namespace pglz::capi {

/// What an opaque type of the C interface derives from.
template <class Object>
struct Handle {
  Handle(const toast::Allocator& given) : object(given), allocator(given) {}

  Object object;
  /// Where this struct came from.
  toast::Allocator allocator;
};

template <class Opaque>
libpglz_result create_handle(const toast::Allocator& given, Opaque** handle) {
  const toast::Allocator allocator = toast::or_default(given);
  *handle = toast::create<Opaque>(allocator, allocator);
  return {*handle == nullptr ? LIBPGLZ_OUT_OF_MEMORY : LIBPGLZ_OK, 0, 0};
}

template <class Opaque>
void destroy_handle(Opaque* handle) {
  if (handle != nullptr) toast::destroy(handle->allocator, handle);
}

inline libpglz_toast_header to_c(const toast::Header& header) {
  return {static_cast<libpglz_toast_form>(header.form),
          static_cast<libpglz_toast_method>(header.method),
          header.header_size,
          header.datum_size,
          header.stored_size,
          header.raw_size,
          header.value_id,
          header.table_id};
}

/// For the functions that also fill in a header.
inline libpglz_result to_c(const Result& result, const toast::Header& found,
                           libpglz_toast_header* header) {
  if (header != nullptr) *header = to_c(found);
  return to_c(result);
}

inline bool fetch_through_c(void* context, const toast::Header& pointer, size_t first, size_t count,
                            toast::ChunkSink& sink) {
  const auto* options = static_cast<const libpglz_toast_options*>(context);
  const libpglz_toast_header header = to_c(pointer);
  return options->fetch(options->context, &header, first, count,
                        reinterpret_cast<libpglz_toast_chunk_sink*>(&sink));
}

/// The result may point to `options`.
inline toast::Options from_c(const libpglz_toast_options* options) {
  toast::Options converted;
  if (options == nullptr) return converted;
  converted.byte_order = from_c_enum<toast::ByteOrder>(options->byte_order);
  if (options->max_size != 0) converted.max_size = options->max_size;
  if (options->chunk_size != 0) converted.chunks.chunk_size = options->chunk_size;
  if (options->fetch != nullptr) converted.chunks.fetch = fetch_through_c;
  converted.chunks.context = const_cast<libpglz_toast_options*>(options);
  return converted;
}

}  // namespace pglz::capi

struct libpglz_toast_reader : pglz::capi::Handle<pglz::toast::Reader> {
  pglz::toast::Reader& reader = object;
  /// Of the open value. The reader's fetch function points to them.
  libpglz_toast_options options{};
};

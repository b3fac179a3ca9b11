// The C interface to jsonb.
#include "pglz/jsonb.hpp"

#include "capi/options.hpp"
#include "capi/toast_types.hpp"
#include "jsonb/print.hpp"
#include "pglz/libpglz_jsonb.h"

namespace {

namespace jsonb = pglz::jsonb;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

static_assert(LIBPGLZ_JSONB_EXTRACT_OVERHEAD == jsonb::extract_overhead);

jsonb::Node from_c(const libpglz_jsonb_node& node) {
  return {from_c_enum<jsonb::Type>(node.type), node.offset, node.size};
}

libpglz_result to_c(const pglz::Result& result, const jsonb::Node& node,
                    libpglz_jsonb_node* found) {
  *found = {static_cast<libpglz_jsonb_type>(node.type), node.offset, node.size};
  return to_c(result);
}

struct TextCallback {
  bool (*function)(void* context, const char* text, size_t size);
  void* context;

  static bool call(void* self, pglz::ConstBytes text) {
    const auto& callback = *static_cast<const TextCallback*>(self);
    return callback.function(callback.context, reinterpret_cast<const char*>(text.data()),
                             text.size());
  }
};

}  // namespace

libpglz_result libpglz_jsonb_validate(const void* value, size_t size,
                                      libpglz_toast_byte_order byte_order, size_t max_depth,
                                      bool (*accept_text)(void* context, const char* text,
                                                          size_t size),
                                      void* context, const libpglz_cancel* cancel) {
  TextCallback check{accept_text, context};
  return to_c(jsonb::validate({value, size}, from_c_enum<pglz::toast::ByteOrder>(byte_order),
                              {max_depth, accept_text != nullptr ? TextCallback::call : nullptr,
                               &check, pglz::capi::from_c(cancel)}));
}

libpglz_result libpglz_jsonb_print(const void* value, size_t size,
                                   libpglz_toast_byte_order byte_order,
                                   bool (*write)(void* context, const char* text, size_t size),
                                   void* context) {
  TextCallback callback{write, context};
  return to_c(jsonb::print({value, size},
                           {write != nullptr ? TextCallback::call : nullptr, &callback},
                           from_c_enum<pglz::toast::ByteOrder>(byte_order)));
}

libpglz_result libpglz_jsonb_print_into(const void* value, size_t size,
                                        libpglz_toast_byte_order byte_order,
                                        libpglz_text_buffer* out) {
  return to_c(
      jsonb::print_into({value, size}, from_c_enum<pglz::toast::ByteOrder>(byte_order), *out));
}

libpglz_result libpglz_jsonb_contains(const void* value, size_t size, const void* pattern,
                                      size_t pattern_size, libpglz_toast_byte_order byte_order,
                                      bool* found, const libpglz_cancel* cancel) {
  return to_c(jsonb::contains({value, size}, {pattern, pattern_size}, *found,
                              from_c_enum<pglz::toast::ByteOrder>(byte_order),
                              pglz::capi::from_c(cancel)));
}

libpglz_result libpglz_jsonb_root(libpglz_toast_reader* reader, libpglz_jsonb_node* found) {
  jsonb::Node node;
  const pglz::Result result = jsonb::root(reader->reader, node);
  return to_c(result, node, found);
}

libpglz_result libpglz_jsonb_find_key(libpglz_toast_reader* reader, libpglz_jsonb_node parent,
                                      const void* key, size_t key_size, libpglz_jsonb_node* found) {
  jsonb::Node node;
  const pglz::Result result =
      jsonb::find_key(reader->reader, from_c(parent), {key, key_size}, node);
  return to_c(result, node, found);
}

libpglz_result libpglz_jsonb_find_element(libpglz_toast_reader* reader, libpglz_jsonb_node parent,
                                          int64_t index, libpglz_jsonb_node* found) {
  jsonb::Node node;
  const pglz::Result result = jsonb::find_element(reader->reader, from_c(parent), index, node);
  return to_c(result, node, found);
}

libpglz_result libpglz_jsonb_identify(libpglz_toast_reader* reader, libpglz_jsonb_node* node) {
  jsonb::Node converted = from_c(*node);
  const pglz::Result result = jsonb::identify(reader->reader, converted);
  return to_c(result, converted, node);
}

libpglz_result libpglz_jsonb_extract(libpglz_toast_reader* reader, libpglz_jsonb_node node,
                                     void* dst, size_t capacity,
                                     const libpglz_read_options* options) {
  pglz::SeekIndex index;
  return to_c(jsonb::extract(reader->reader, from_c(node), {dst, capacity},
                             pglz::capi::read_options(options, index)));
}

// The C interface to the routines on text.
#include "pglz/libpglz_text.h"
#include "text/routines.hpp"

using pglz::text::active_routines;

static_assert(LIBPGLZ_TEXT_PADDING == pglz::text::padding);

size_t libpglz_text_ascii_size(const void* text, size_t size) {
  return active_routines().ascii_size({text, size});
}

size_t libpglz_text_skip_utf8(const void* text, size_t size, size_t* count) {
  return active_routines().skip_utf8({text, size}, *count);
}

size_t libpglz_text_find(const void* text, size_t size, const void* word, size_t word_size,
                         bool fold_ascii) {
  return active_routines().find({text, size}, {word, word_size}, fold_ascii);
}

size_t libpglz_text_find_any(const void* text, size_t size, const uint8_t bytes[4]) {
  return active_routines().find_any({text, size}, {bytes[0], bytes[1], bytes[2], bytes[3]});
}

size_t libpglz_text_escape_json(const void* text, size_t size, void* dst) {
  auto* const out = static_cast<uint8_t*>(dst);
  return active_routines().escape_json({text, size}, out) - out;
}

size_t libpglz_text_escape_copy(const void* text, size_t size, void* dst, char delimiter) {
  auto* const out = static_cast<uint8_t*>(dst);
  return active_routines().escape_copy({text, size}, out, delimiter) - out;
}

size_t libpglz_text_escape_csv(const void* text, size_t size, void* dst, char quote, char escape) {
  auto* const out = static_cast<uint8_t*>(dst);
  return active_routines().escape_csv({text, size}, out, quote, escape) - out;
}

size_t libpglz_text_hex(const void* bytes, size_t size, void* dst) {
  auto* const out = static_cast<uint8_t*>(dst);
  return active_routines().hex({bytes, size}, out) - out;
}

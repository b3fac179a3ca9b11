/* The C interface to what follows decoding: counting, searching and escaping text, with vectors.
 *
 * The rules of libpglz.h apply. These functions look at bytes, so they suit the encodings in which
 * a byte below 128 is always that ASCII character. Those of a server all are. */
#ifndef LIBPGLZ_TEXT_H
#define LIBPGLZ_TEXT_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "pglz/libpglz.h"
#include "pglz/libpglz_text_buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Counting ---- */

/* The length of the longest prefix of bytes from 1 to 127. */
LIBPGLZ_INTERNAL size_t libpglz_text_ascii_size(const void* text, size_t size);

/* Passes up to `*count` characters of UTF-8 that have the length which their first byte announces.
 * It stops before any other, before a zero byte, and before a character that `size` cuts. Returns
 * the bytes passed, and sets `*count` to the characters passed. */
LIBPGLZ_INTERNAL size_t libpglz_text_skip_utf8(const void* text, size_t size, size_t* count);

/* ---- Searching. These return the offset of the first hit, or SIZE_MAX. ---- */

/* With `fold_ascii`, a letter from a to z in the word also matches its capital. An empty word is
 * found at 0. At worst the time grows with `size` times `word_size`. */
LIBPGLZ_INTERNAL size_t libpglz_text_find(const void* text, size_t size, const void* word,
                                          size_t word_size, bool fold_ascii);

/* Finds any of four bytes, which need not differ. */
LIBPGLZ_INTERNAL size_t libpglz_text_find_any(const void* text, size_t size,
                                              const uint8_t bytes[4]);

/* ---- Escaping. These return the size written. ----
 *
 * `dst` has room for 6 times `size` for JSON, or else 2 times, and for LIBPGLZ_TEXT_PADDING bytes
 * more. All of that may be overwritten. A zero byte is a control character like any other here,
 * whereas a server takes it for the end of the text. */

#define LIBPGLZ_TEXT_PADDING 64

/* What a server puts between the quotes of a JSON string. */
LIBPGLZ_INTERNAL size_t libpglz_text_escape_json(const void* text, size_t size, void* dst);

/* A field of COPY's text format. */
LIBPGLZ_INTERNAL size_t libpglz_text_escape_copy(const void* text, size_t size, void* dst,
                                                 char delimiter);

/* What COPY puts between the quotes of a CSV field. */
LIBPGLZ_INTERNAL size_t libpglz_text_escape_csv(const void* text, size_t size, void* dst,
                                                char quote, char escape);

/* Two digits for each byte, in lower case. */
LIBPGLZ_INTERNAL size_t libpglz_text_hex(const void* bytes, size_t size, void* dst);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif

/* A buffer of the caller's that the library appends text to. */
#ifndef LIBPGLZ_TEXT_BUFFER_H
#define LIBPGLZ_TEXT_BUFFER_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdbool.h>
#include <stddef.h>

/* The library never asks for more free bytes than this at once. */
#define LIBPGLZ_TEXT_MAX_NEEDED 8192

typedef struct libpglz_text_buffer {
  char* data;
  /* The text so far. The bytes from here to `capacity` may be overwritten with anything. */
  size_t size;
  size_t capacity;
  /* Is called when fewer than `needed` bytes are free, which can be more than the text turns out to
   * take. It grows the buffer or drains it, or returns false to stop with LIBPGLZ_CANCELLED. If it
   * is null or frees too little, the result is LIBPGLZ_OUTPUT_TOO_SMALL. */
  bool (*make_room)(struct libpglz_text_buffer* buffer, size_t needed);
  void* context;
} libpglz_text_buffer;
/* NOLINTEND(modernize-*) */

#endif

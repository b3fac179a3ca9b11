/* The C interface to values of type jsonb, in the form in which PostgreSQL stores them.
 *
 * The rules of libpglz.h apply. The position of LIBPGLZ_DAMAGED_JSONB counts from the start of the
 * value. */
#ifndef LIBPGLZ_JSONB_H
#define LIBPGLZ_JSONB_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "pglz/libpglz_text_buffer.h"
#include "pglz/libpglz_toast.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Validating ---- */

/* Checks that a server could have written `value`, which has no varlena header. Nesting deeper than
 * `max_depth`, which may be LIBPGLZ_UNKNOWN_SIZE, is LIBPGLZ_TOO_LARGE. `accept_text`, unless it is
 * null, is shown every key and string that isn't all ASCII, and returns false to call one damaged.
 */
LIBPGLZ_API libpglz_result libpglz_jsonb_validate(
    const void* value, size_t size, libpglz_toast_byte_order byte_order, size_t max_depth,
    bool (*accept_text)(void* context, const char* text, size_t size), void* context,
    const libpglz_cancel* cancel);

/* ---- Printing ---- */

/* Gives `write`, in pieces, exactly the text that a server prints for `value`, or only counts it if
 * `write` is null. `size` is its length, which can be over 10,000 times the value's. Returning
 * false gives LIBPGLZ_CANCELLED. Damage is found on the way, so after any failure discard what
 * was written. Unlike validation, printing accepts keys in any order, as a server does. */
LIBPGLZ_API libpglz_result
libpglz_jsonb_print(const void* value, size_t size, libpglz_toast_byte_order byte_order,
                    bool (*write)(void* context, const char* text, size_t size), void* context);

/* The same, but appends to `out`, without a final zero byte. `value` may also be the bytes of a
 * node that is an array or an object. */
LIBPGLZ_API libpglz_result libpglz_jsonb_print_into(const void* value, size_t size,
                                                    libpglz_toast_byte_order byte_order,
                                                    libpglz_text_buffer* out);

/* ---- Comparing ---- */

/* Sets `*found` to what `value @> pattern` gives, and checks only the parts that it compares. A
 * damaged pattern is LIBPGLZ_INVALID_ARGUMENT, and one that leads more than 32 levels deep is
 * LIBPGLZ_TOO_LARGE. */
LIBPGLZ_INTERNAL libpglz_result libpglz_jsonb_contains(const void* value, size_t size,
                                                       const void* pattern, size_t pattern_size,
                                                       libpglz_toast_byte_order byte_order,
                                                       bool* found, const libpglz_cancel* cancel);

/* ---- Looking up. These fetch and decode only as far as they have to look. ---- */

typedef enum libpglz_jsonb_type {
  LIBPGLZ_JSONB_ABSENT = 0,
  LIBPGLZ_JSONB_NULL = 1,
  LIBPGLZ_JSONB_FALSE = 2,
  LIBPGLZ_JSONB_TRUE = 3,
  LIBPGLZ_JSONB_NUMBER = 4,
  LIBPGLZ_JSONB_STRING = 5,
  LIBPGLZ_JSONB_ARRAY = 6,
  LIBPGLZ_JSONB_OBJECT = 7,
  /* An array or an object. Only its own bytes tell which, and they may lie much further on. */
  LIBPGLZ_JSONB_CONTAINER = 8
} libpglz_jsonb_type;

/* A part of a value, and the bytes of the value that it takes. Those of a string are its text, and
 * those of a number are a numeric datum. */
typedef struct libpglz_jsonb_node {
  libpglz_jsonb_type type;
  size_t offset;
  size_t size;
} libpglz_jsonb_node;

/* The value that `reader` has open. It is never LIBPGLZ_JSONB_CONTAINER. */
LIBPGLZ_API libpglz_result libpglz_jsonb_root(libpglz_toast_reader* reader,
                                              libpglz_jsonb_node* found);

/* What an object has under `key`. Absent if it has nothing, or if `parent` is no object. */
LIBPGLZ_API libpglz_result libpglz_jsonb_find_key(libpglz_toast_reader* reader,
                                                  libpglz_jsonb_node parent, const void* key,
                                                  size_t key_size, libpglz_jsonb_node* found);

/* An element of an array: 0 is the first, and -1 the last. Absent if there is none, or if `parent`
 * is no array. */
LIBPGLZ_API libpglz_result libpglz_jsonb_find_element(libpglz_toast_reader* reader,
                                                      libpglz_jsonb_node parent, int64_t index,
                                                      libpglz_jsonb_node* found);

/* Turns LIBPGLZ_JSONB_CONTAINER into an array or an object. The other functions don't need this. */
LIBPGLZ_API libpglz_result libpglz_jsonb_identify(libpglz_toast_reader* reader,
                                                  libpglz_jsonb_node* node);

/* libpglz_jsonb_extract() writes at most this many bytes more than a node's size. */
#define LIBPGLZ_JSONB_EXTRACT_OVERHEAD 8

/* Writes a node that isn't absent as a jsonb value of its own, without a varlena header. What lies
 * inside the node is not checked. */
LIBPGLZ_API libpglz_result libpglz_jsonb_extract(libpglz_toast_reader* reader,
                                                 libpglz_jsonb_node node, void* dst,
                                                 size_t capacity,
                                                 const libpglz_read_options* options);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif

/* A datum as it is stored, and the calls between the server and the library's reader.
 *
 * A server error is a longjmp, which must not pass through the library. So a callback catches it
 * and makes the library's call fail, and value_ok() raises it again. Pass every result to that. */
#ifndef PGLZ_POSTGRES_VALUE_H
#define PGLZ_POSTGRES_VALUE_H

#include "compat.h"

#include "chunk_scan.h"
#include "pglz/libpglz_toast.h"

#ifdef WORDS_BIGENDIAN
#define SERVER_BYTE_ORDER LIBPGLZ_BIG_ENDIAN
#else
#define SERVER_BYTE_ORDER LIBPGLZ_LITTLE_ENDIAN
#endif

typedef struct StoredValue {
  libpglz_toast_reader* reader;
  /* Of the open datum, which is inline or a pointer to chunks. */
  struct varlena* datum;
  libpglz_toast_header header;
  /* The last result that value_ok() refused. */
  libpglz_result failure;
  /* For other calls of the library. */
  libpglz_cancel cancel;

  /* If set, value_view() keeps what it decodes, for later reads. */
  bool keeps_prefix;
  /* If set, an unreadable page or file makes a read fail with LIBPGLZ_SOURCE_FAILED, and leaves its
   * error in `read_error`. Otherwise the error is raised. */
  bool survives_read_errors;
  ErrorData* read_error;

  /* Since the datum was opened. */
  size_t chunks_fetched;

  /* Holds all of this, so after an error nothing has to be freed. */
  MemoryContext memory;
  /* The last table that was found to be a TOAST table. */
  Oid toast_table;
  ErrorData* caught;
} StoredValue;

/* Whether the datum is compressed or external. */
static inline bool is_toasted(Datum datum) {
  const char* header = DatumGetPointer(datum);
  return VARATT_IS_COMPRESSED(header) || VARATT_IS_EXTERNAL(header);
}

/* For the library's objects. `memory` is a memory context. */
void* allocate_in(void* memory, size_t size);
void release_in(void* memory, void* allocation);

/* In the current memory context. It can open one datum after another. */
StoredValue* value_create(void);
void value_destroy(StoredValue* value);

/* False if the header is bad, or has a method that this build lacks. The datum must stay alive. */
bool value_open(StoredValue* value, Datum datum);

/* A new value for a function's argument. Raises an error where value_open() fails. */
StoredValue* value_of_argument(Datum datum);

/* The rare half of value_ok(). */
bool value_note_failure(StoredValue* value, const libpglz_result* result);

/* Raises the error that a callback caught, if there is one, and for lack of memory. Otherwise it
 * tells whether `result` is a success. */
static inline bool value_ok(StoredValue* value, libpglz_result result) {
  return likely(result.status == LIBPGLZ_OK && value->caught == NULL) ||
         value_note_failure(value, &result);
}

/* `header` is the value's, or null. */
__attribute__((noreturn)) void raise_failure(libpglz_result failure,
                                             const libpglz_toast_header* header);

/* Raises an error for `value->failure`. */
__attribute__((noreturn)) void value_raise(const StoredValue* value);

/* Returns some of the bytes from `offset` on, which lies within the value, and sets `size` to their
 * number. It aims for `wanted`. They stay valid until the next read. Null after a failure. */
const char* value_view(StoredValue* value, size_t offset, size_t wanted, size_t* size);

/* For one who has viewed all of the value: whether a whole read would have succeeded. */
bool value_check_end(StoredValue* value);

/* Bytes [offset, offset + length) of the value, or fewer if it ends first, as a plain datum. Null
 * after a failure. */
struct varlena* value_slice(StoredValue* value, size_t offset, size_t length);

/* The size from which decoding all of the value is as quick as decoding that much. lz4 is best
 * decoded whole by the server: the reader first walks over its input, which doubles the cost. */
size_t nearly_all(const libpglz_toast_header* header);

/* Whether a failure's position is the number of a chunk, not of a byte. */
bool is_chunk_status(libpglz_status status);

#endif

/* A function's argument as it is stored, and the calls between the server and the library.
 *
 * A server error is a longjmp, which must not pass through the library. So a callback catches it
 * and makes the library's call fail, and value_check() raises it again. */
#ifndef PGLZ_POSTGRES_VALUE_H
#define PGLZ_POSTGRES_VALUE_H

#include <postgres.h>

#include <utils/relcache.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif

#include "pglz/libpglz_toast.h"

#ifdef WORDS_BIGENDIAN
#define SERVER_BYTE_ORDER LIBPGLZ_BIG_ENDIAN
#else
#define SERVER_BYTE_ORDER LIBPGLZ_LITTLE_ENDIAN
#endif

/* The word that the chunks of a compressed value have before its stream. */
#define STREAM_WORD_SIZE sizeof(uint32)

typedef struct Value {
  /* Inline, or a pointer to chunks in a heap. */
  struct varlena* datum;
  /* `header` is meaningful only if `inspected` is a success. */
  libpglz_result inspected;
  libpglz_toast_header header;
  /* For the library's calls on this value. They point to it, so it must not move. */
  libpglz_toast_options options;
  libpglz_cancel cancel;

  Relation table;
  Relation index;
  ErrorData* caught;
} Value;

/* Raises no error for a bad header. After an error the server releases what this holds. */
void value_open(Value* value, Datum datum);
void value_close(Value* value);

/* Raises the error that a callback caught, if there is one. */
void value_raise_caught(const Value* value);

/* Raises that, or else the failure in `result`, if it is one. */
void value_check(const Value* value, libpglz_result result);

/* Copies up to `length` of an external value's stored bytes, starting at `offset`. A read from
 * offset 0 must cover the stream word, and checks it. */
libpglz_result value_read_stored(Value* value, size_t offset, void* buffer, size_t length);

/* Bytes [offset, offset + length) of the value, or fewer if it ends first, as a plain datum. */
struct varlena* value_slice(Value* value, size_t offset, size_t length);

/* Whether a failure's position is the number of a chunk, not of a byte. */
bool is_chunk_status(libpglz_status status);

#endif

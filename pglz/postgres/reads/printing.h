/* Appends text to a buffer of the server's.
 *
 * Those that return a bool give false if the buffer would come near the server's limit of 1 GB. The
 * work must then be left to the server, which alone knows whether it fails, and with which error.
 */
#ifndef PGLZ_READS_PRINTING_H
#define PGLZ_READS_PRINTING_H

#include "compat.h"

#include <lib/stringinfo.h>
#include <utils/memutils.h>

typedef struct Bytes {
  const char* data;
  size_t size;
} Bytes;

/* Of a plain datum. */
static inline Bytes bytes_of(Datum datum) {
  const struct varlena* plain = (struct varlena*)DatumGetPointer(datum);
  return (Bytes){VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain)};
}

/* Makes room for `size` bytes, and for a zero byte after them. */
static inline bool reserve_text(StringInfo out, size_t size) {
  if (likely(size < (size_t)(out->maxlen - out->len))) return true;
  if (size >= MaxAllocSize - out->len) return false;
  enlargeStringInfo(out, (int)size);
  return true;
}

/* None of these writes that zero byte. */

static inline bool append_bytes(StringInfo out, const void* bytes, size_t size) {
  if (!reserve_text(out, size)) return false;
  memcpy(out->data + out->len, bytes, size);
  out->len += (int)size;
  return true;
}

static inline bool append_byte(StringInfo out, char byte) {
  return append_bytes(out, &byte, 1);
}

/* Raises an error for a damaged document, in which the server's printer might crash. */
bool append_jsonb(StringInfo out, Bytes document);

typedef struct Escaping {
  enum { AS_JSON, AS_COPY_TEXT, AS_CSV, AS_HEX } style;
  char delimiter;
  char quote;
  char escape;
} Escaping;

/* Without the quotes that JSON and CSV put around it. */
bool append_escaped(StringInfo out, Bytes text, const Escaping* escaping);

/* Starts a buffer that becomes a text datum, with room for printing a value of that size. */
void start_text(StringInfo out, size_t value_size);
Datum finish_text(StringInfo out);

#endif

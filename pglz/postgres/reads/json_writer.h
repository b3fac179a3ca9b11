/* Writes a value as to_json() does. Documents, text and rows are ours, and the rest the server's.
 */
#ifndef PGLZ_READS_JSON_WRITER_H
#define PGLZ_READS_JSON_WRITER_H

#include "accelerate/whole.h"
#include "reads/printing.h"

/* For the values of one type. Start with all zeros. */
typedef struct JsonWriter {
  Oid type;
  enum { WRITES_BY_SERVER, WRITES_JSONB, WRITES_JSON, WRITES_STRING, WRITES_ROW } kind;
  CacheUser* user;
  CacheHint hint;
  MemoryContext memory;
  /* The server's to_json for this type, once it was needed. */
  FmgrInfo to_json;
  /* These are for a row. */
  struct JsonWriter* columns;
  Datum* values;
  bool* nulls;
  int column_count;
} JsonWriter;

/* Does nothing if the writer is for that type already. */
void json_writer_prepare(JsonWriter* writer, Oid type, CacheUser* user, MemoryContext memory);

/* Whether we write this value faster than the server. */
bool is_worth_writing(const JsonWriter* writer, Datum value);

/* False as for the functions of printing.h. */
bool append_json(StringInfo out, JsonWriter* writer, Datum value);

Datum json_by_server(JsonWriter* writer, Datum value);

#endif

/* Writes rows for a client, with the bytes that the server would send. */
#ifndef PGLZ_OUTPUT_ROW_WRITER_H
#define PGLZ_OUTPUT_ROW_WRITER_H

#include "accelerate/whole.h"

#include <executor/tuptable.h>

#include "reads/printing.h"

typedef struct Field {
  /* In the slot, from 0. */
  int index;
  bool is_binary;
  bool is_always_quoted;

  bool is_varlena;
  enum { FIELD_BY_SERVER, FIELD_JSONB, FIELD_TEXT, FIELD_BYTEA } kind;
  /* The type's output or send function. */
  FmgrInfo function;
  CacheHint hint;
} Field;

/* COPY's text and CSV formats. */
typedef struct LineFormat {
  Escaping escaping;
  /* In the server's encoding. */
  const char* null_text;
  /* One in which no character has a byte that looks like ASCII. */
  int encoding;
} LineFormat;

typedef struct RowWriter {
  CacheUser* user;
  /* For one row. */
  MemoryContext row_memory;
  /* For a field that is printed before it is converted or escaped. */
  StringInfoData scratch;
  int field_count;
  Field fields[FLEXIBLE_ARRAY_MEMBER];
} RowWriter;

/* Whether a row has a value that we send faster than the server. It deforms the row. */
bool has_value_worth_writing(TupleTableSlot* row);

/* Both allocate in the current memory context. Each field must then be prepared. */
RowWriter* row_writer_create(CacheUser* user, int field_count);
void field_prepare(Field* field, TupleDesc columns, int index, bool is_binary);

/* These take the wire's message and a deformed row, and return false as the functions of printing.h
 * do. */

/* A count, and each field after its size: a query's row, and one of COPY's binary format. */
bool append_counted_row(StringInfo out, RowWriter* writer, const TupleTableSlot* row);

bool append_line(StringInfo out, RowWriter* writer, const TupleTableSlot* row,
                 const LineFormat* format);

#endif

/* Checks a value from a file before the server gets to see it, down to the values inside arrays,
 * rows and ranges. The server trusts every size and pointer in those. */
#ifndef PGLZ_POSTGRES_SHAPE_H
#define PGLZ_POSTGRES_SHAPE_H

#include "value.h"

#include "pglz/libpglz_heap.h"

/* What is known of a type, and of those that it consists of. */
typedef struct Shape Shape;

typedef struct RowShape {
  TupleDesc columns;
  /* For each column. A dropped one has no shape. */
  libpglz_heap_type* types;
  Shape** shapes;
  /* Room for the work of cut_fields() and form_row(). */
  libpglz_heap_field* cut;
  Datum* values;
  bool* nulls;
} RowShape;

/* Of a composite type, in the current memory context. */
RowShape row_shape_of(Oid type);

/* Null for a type of which contents.h checks all that we know. */
const Shape* shape_beyond_contents(Oid type, int32 modifier);

typedef struct Fields {
  /* For each column, its bytes. Null for one that is null, dropped, or newer than the row. */
  const void** stored;
  /* How many columns the type had when the row was written. */
  int count;
} Fields;

/* Returns null, or else why the tuple can't be cut into fields. */
const char* cut_fields(const RowShape* row, const libpglz_heap_tuple* tuple, Fields* fields);

/* The fields have been checked. A column that is newer gets what ALTER TABLE gave the old rows. */
HeapTupleHeader form_row(const RowShape* row, const Fields* fields);

/* `*stored` points to a value's bytes, which are aligned as in a row. Returns null if they are
 * sound, or else what is wrong; a TOAST pointer is never sound. It may replace the value by an
 * equal one, for instance if that names its type by the id that it had in another database. `value`
 * is for decoding. */
const char* check_shape(const Shape* shape, const void** stored, StoredValue* value);

/* What that returns for a value that is sound where it is, but that it can't form anew. */
extern const char altered_bound[];

#endif

/* A function's result row, whose columns are added in order. */
#ifndef PGLZ_POSTGRES_ROW_H
#define PGLZ_POSTGRES_ROW_H

#include "compat.h"

#include <nodes/execnodes.h>

enum { MAX_ROW_COLUMNS = 16 };

/* Start with all zeros. */
typedef struct Row {
  int count;
  Datum values[MAX_ROW_COLUMNS];
  bool nulls[MAX_ROW_COLUMNS];
} Row;

/* A column that isn't `known` is null. */
void row_add(Row* row, bool known, Datum value);
void row_add_integer(Row* row, bool known, size_t number);
/* A null pointer is null. */
void row_add_text(Row* row, const char* phrase);

Datum row_finish(Row* row, FunctionCallInfo fcinfo);

/* The two halves of row_finish(), for a function that returns one row in each call. */
TupleDesc declared_columns(FunctionCallInfo fcinfo);
Datum row_form(Row* row, TupleDesc columns);

/* For a function that returns a set. The rows go to disk when they outgrow work_mem. */
ReturnSetInfo* row_set_begin(FunctionCallInfo fcinfo);
void row_set_add(ReturnSetInfo* set, Row* row);

#endif

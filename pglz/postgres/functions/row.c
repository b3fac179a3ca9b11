#include "functions/row.h"

#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>

void row_add(Row* row, bool known, Datum value) {
  Assert(row->count < MAX_ROW_COLUMNS);
  row->nulls[row->count] = !known;
  row->values[row->count++] = value;
}

void row_add_integer(Row* row, bool known, size_t number) {
  row_add(row, known, Int32GetDatum((int32)number));
}

void row_add_text(Row* row, const char* phrase) {
  row_add(row, phrase != NULL, phrase != NULL ? CStringGetTextDatum(phrase) : 0);
}

Datum row_finish(Row* row, FunctionCallInfo fcinfo) {
  TupleDesc columns = NULL;
  if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
      columns->natts != row->count) {
    elog(ERROR, "the function is declared with the wrong columns");
  }
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), row->values, row->nulls));
}

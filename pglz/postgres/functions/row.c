#include "functions/row.h"

#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/tuplestore.h>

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

TupleDesc declared_columns(FunctionCallInfo fcinfo) {
  TupleDesc columns = NULL;
  if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE) {
    elog(ERROR, "the function is declared without columns");
  }
  return columns;
}

static void require_columns(const Row* row, TupleDesc columns) {
  if (columns->natts != row->count) elog(ERROR, "the function is declared with the wrong columns");
}

Datum row_form(Row* row, TupleDesc columns) {
  require_columns(row, columns);
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), row->values, row->nulls));
}

Datum row_finish(Row* row, FunctionCallInfo fcinfo) {
  return row_form(row, declared_columns(fcinfo));
}

ReturnSetInfo* row_set_begin(FunctionCallInfo fcinfo) {
  ReturnSetInfo* set = (ReturnSetInfo*)fcinfo->resultinfo;
  if (set == NULL || !IsA(set, ReturnSetInfo) || (set->allowedModes & SFRM_Materialize) == 0) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("the function returns a set, which can't be used here"));
  }
  MemoryContext callers = MemoryContextSwitchTo(set->econtext->ecxt_per_query_memory);
  const bool scrolls = (set->allowedModes & SFRM_Materialize_Random) != 0;
  set->returnMode = SFRM_Materialize;
  set->setDesc = declared_columns(fcinfo);
  set->setResult = tuplestore_begin_heap(scrolls, false, work_mem);
  MemoryContextSwitchTo(callers);
  return set;
}

void row_set_add(ReturnSetInfo* set, Row* row) {
  require_columns(row, set->setDesc);
  tuplestore_putvalues(set->setResult, set->setDesc, row->values, row->nulls);
}

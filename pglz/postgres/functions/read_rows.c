/* pglz_read_rows: every version of every row in a copy of a table's files.
 *
 * Nothing from the files reaches the server unchecked. A row is formed anew from its fields, and a
 * pointer is replaced by the bytes that it leads to in the TOAST file. Those stay compressed, so a
 * result that goes to disk, or back into a table, is no larger than the files. */
#include "compat.h"

#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>

#include "functions/row.h"
#include "functions/shape.h"
#include "functions/toast_file.h"

typedef struct Reading {
  StoredValue* value;
  RelationFiles table;
  /* Null if none was given. */
  ToastFile* toast;
  RowShape row;
  /* The fewest columns that a row has had so far. */
  int fewest_columns;
} Reading;

/* Leaves room for the headers, the padding and the other columns of the result. */
static const size_t max_row_size = MaxAllocSize - 1024 * 1024;

static const char* path_argument(FunctionCallInfo fcinfo, int number) {
  return PG_ARGISNULL(number) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(number));
}

static Reading* begin_reading(FunctionCallInfo fcinfo) {
  if (!superuser()) {
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("only a superuser may read rows from files"));
  }
  const Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
  if (get_typtype(type) != TYPTYPE_COMPOSITE) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the first argument must have a table's type, as in NULL::documents"));
  }
  if (PG_ARGISNULL(1)) {
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("table_file must not be null"));
  }

  Reading* reading = palloc0(sizeof *reading);
  reading->value = value_create();
  reading->row = row_shape_of(type);
  reading->fewest_columns = reading->row.columns->natts;
  const char* path = path_argument(fcinfo, 1);
  const char* fault = files_open(&reading->table, path, path_argument(fcinfo, 3), reading->value);
  if (fault != NULL) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("no page of \"%s\" is a table's: %s", path, fault));
  }
  if (!PG_ARGISNULL(2)) reading->toast = toast_file_open(path_argument(fcinfo, 2), reading->value);
  return reading;
}

static void end_reading(Datum argument) {
  const Reading* reading = (const Reading*)DatumGetPointer(argument);
  if (reading->toast != NULL) toast_file_close(reading->toast);
  files_report(&reading->table);
  const uint64 emptied = libpglz_relation_emptied_items(reading->table.relation);
  if (emptied != 0) {
    ereport(NOTICE,
            errmsg("places in \"%s\" whose row the server has cleaned away: " UINT64_FORMAT,
                   reading->table.path, emptied),
            errdetail("Each held a version that was deleted, replaced or aborted."));
  }
}

/* Only the catalog has what ALTER TABLE gave the rows that it left without a new column, and it
 * forgets that when the table is rewritten or restored. */
static void warn_of_lost_defaults(Reading* reading, int column_count) {
  while (reading->fewest_columns > column_count) {
    const FormData_pg_attribute* column =
        TupleDescAttr(reading->row.columns, --reading->fewest_columns);
    if (column->atthasmissing || column->attgenerated ||
        !(column->atthasdef || column->attnotnull)) {
      continue;
    }
    ereport(WARNING,
            errmsg("column \"%s\" is null in the rows that are older than it",
                   NameStr(column->attname)),
            errhint("If it was added with a default, use a table to which it was added likewise."));
  }
}

/* Makes a field fit for the server, and takes its size from `room`. Returns null, or why it can't.
 */
static const char* read_field(Reading* reading, int index, const void** stored, size_t* room) {
  const bool has_header = reading->row.types[index].size == 0;
  if (has_header && VARATT_IS_EXTERNAL(*stored)) {
    if (reading->toast == NULL) return "the value is in the TOAST file, and none was given";
    const char* damage = toast_file_fetch(reading->toast, stored);
    if (damage != NULL) return damage;
  }
  const char* damage = check_shape(reading->row.shapes[index], stored, reading->value);
  if (damage != NULL || !has_header) return damage;
#ifndef USE_LZ4
  if (value_open(reading->value, PointerGetDatum(*stored)) &&
      reading->value->header.method == LIBPGLZ_METHOD_LZ4) {
    *stored = value_slice(reading->value, 0, SIZE_MAX);
    if (*stored == NULL) value_raise(reading->value);
  }
#endif
  if (VARSIZE_ANY(*stored) > *room) return "with this value the row would exceed 1 GB";
  *room -= VARSIZE_ANY(*stored);
  return NULL;
}

/* Returns null if the tuple can't be cut into fields. */
static HeapTupleHeader read_row(Reading* reading, const libpglz_heap_tuple* tuple,
                                const char** damage) {
  Fields fields;
  *damage = cut_fields(&reading->row, tuple, &fields);
  if (*damage != NULL) return NULL;
  warn_of_lost_defaults(reading, fields.count);
  size_t room = max_row_size;
  for (int i = 0; i < fields.count; ++i) {
    if (fields.stored[i] == NULL) continue;
    const char* cause = read_field(reading, i, &fields.stored[i], &room);
    if (cause == NULL) continue;
    fields.stored[i] = NULL;
    const char* name = quote_identifier(NameStr(TupleDescAttr(reading->row.columns, i)->attname));
    *damage = *damage == NULL ? psprintf("%s: %s", name, cause)
                              : psprintf("%s; %s: %s", *damage, name, cause);
  }
  return form_row(&reading->row, &fields);
}

static bool has_known_remover(const libpglz_heap_tuple* tuple) {
  const libpglz_heap_state state = tuple->state;
  return (state == LIBPGLZ_TUPLE_DELETED || state == LIBPGLZ_TUPLE_PROBABLY_DELETED ||
          state == LIBPGLZ_TUPLE_REPLACED || state == LIBPGLZ_TUPLE_PROBABLY_REPLACED) &&
         (((const HeapTupleHeaderData*)tuple->data)->t_infomask & HEAP_XMAX_IS_MULTI) == 0;
}

static Datum result_row(Reading* reading, const FoundTuple* found, TupleDesc columns) {
  const libpglz_heap_tuple* tuple = &found->tuple;
  const bool has_tuple = found->fault == NULL;
  const char* damage = found->fault;
  const HeapTupleHeaderData* data = has_tuple ? read_row(reading, tuple, &damage) : NULL;
  ItemPointerData place;
  ItemPointerSet(&place, found->block, has_tuple ? found->item : InvalidOffsetNumber);

  Row row = {0};
  row_add(&row, true, PointerGetDatum(&place));
  row_add_text(&row, has_tuple ? libpglz_state_name(tuple->state) : NULL);
  row_add(&row, has_tuple, Int64GetDatum(tuple->xmin));
  row_add(&row, has_tuple && has_known_remover(tuple), Int64GetDatum(tuple->xmax));
  row_add_text(&row, damage);
  row_add(&row, data != NULL, PointerGetDatum(data));
  return row_form(&row, columns);
}

PG_FUNCTION_INFO_V1(pglz_sql_read_rows);
Datum pglz_sql_read_rows(PG_FUNCTION_ARGS) {
  if (SRF_IS_FIRSTCALL()) {
    FuncCallContext* first = SRF_FIRSTCALL_INIT();
    MemoryContext callers = MemoryContextSwitchTo(first->multi_call_memory_ctx);
    first->tuple_desc = declared_columns(fcinfo);
    first->user_fctx = begin_reading(fcinfo);
    MemoryContextSwitchTo(callers);
    /* For a query that stops before the last row. */
    RegisterExprContextCallback(((ReturnSetInfo*)fcinfo->resultinfo)->econtext, end_reading,
                                PointerGetDatum(first->user_fctx));
  }
  FuncCallContext* call = SRF_PERCALL_SETUP();
  Reading* reading = call->user_fctx;
  FoundTuple found;
  if (files_next(&reading->table, &found)) {
    SRF_RETURN_NEXT(call, result_row(reading, &found, call->tuple_desc));
  }
  UnregisterExprContextCallback(((ReturnSetInfo*)fcinfo->resultinfo)->econtext, end_reading,
                                PointerGetDatum(reading));
  end_reading(PointerGetDatum(reading));
  SRF_RETURN_DONE(call);
}

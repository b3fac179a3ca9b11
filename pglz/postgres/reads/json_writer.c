#include "reads/json_writer.h"

#include <access/htup_details.h>
#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <utils/builtins.h>
#include <utils/json.h>
#include <utils/lsyscache.h>
#include <utils/typcache.h>

/* A field that goes to the server costs more that way than within its own row. A row with this many
 * bytes for each field has enough that is ours to make up for it. */
enum { MIN_BYTES_PER_FIELD = 48 };

void json_writer_prepare(JsonWriter* writer, Oid type, CacheUser* user, MemoryContext memory) {
  if (likely(writer->type == type)) return;
  const Oid base = getBaseType(type);
  *writer = (JsonWriter){.type = type, .user = user, .memory = memory};
  if (base == JSONBOID) {
    writer->kind = WRITES_JSONB;
  } else if (base == JSONOID) {
    writer->kind = WRITES_JSON;
  } else if (base == TEXTOID || base == VARCHAROID || base == BPCHAROID) {
    writer->kind = WRITES_STRING;
  } else if (type_is_rowtype(base)) {
    writer->kind = WRITES_ROW;
  }
}

bool is_worth_writing(const JsonWriter* writer, Datum value) {
  if (writer->kind == WRITES_BY_SERVER) return false;
  if (writer->kind == WRITES_JSONB) return true;
  if (writer->kind != WRITES_ROW) return is_large(value);
  if (VARATT_IS_EXTENDED(header_of(value))) return is_toasted(value);
  HeapTupleHeader row = (HeapTupleHeader)header_of(value);
  return HeapTupleHeaderGetDatumLength(row) >=
         (uint32)HeapTupleHeaderGetNatts(row) * MIN_BYTES_PER_FIELD;
}

Datum json_by_server(JsonWriter* writer, Datum value) {
  if (writer->to_json.fn_addr == NULL) {
    /* It learns its argument's type from the expression that calls it. */
    MemoryContext callers = MemoryContextSwitchTo(writer->memory);
    FuncExpr* call = makeNode(FuncExpr);
    call->args = list_make1(makeNullConst(writer->type, -1, InvalidOid));
    MemoryContextSwitchTo(callers);
    writer->to_json = (FmgrInfo){
        .fn_addr = to_json, .fn_nargs = 1, .fn_mcxt = writer->memory, .fn_expr = (Node*)call};
  }
  return FunctionCall1(&writer->to_json, value);
}

static bool append_by_server(StringInfo out, JsonWriter* writer, Datum value) {
  const Datum json = json_by_server(writer, value);
  const bool fits = append_bytes(out, bytes_of(json).data, bytes_of(json).size);
  pfree(header_of(json));
  return fits;
}

static bool append_string(StringInfo out, Bytes text) {
  return append_byte(out, '"') && append_escaped(out, text, &(Escaping){.style = AS_JSON}) &&
         append_byte(out, '"');
}

static bool append_fields(StringInfo out, JsonWriter* writer, HeapTuple row, TupleDesc columns) {
  if (writer->column_count < columns->natts) {
    writer->columns = MemoryContextAllocZero(writer->memory, columns->natts * sizeof(JsonWriter));
    writer->values = MemoryContextAlloc(writer->memory, columns->natts * sizeof(Datum));
    writer->nulls = MemoryContextAlloc(writer->memory, columns->natts * sizeof(bool));
    writer->column_count = columns->natts;
  }
  /* Newer servers check here that the row's type hasn't been altered since it was formed. */
  heap_deform_tuple(row, columns, writer->values, writer->nulls);
  bool is_first = true;
  for (int i = 0; i < columns->natts; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(columns, i);
    if (column->attisdropped) continue;
    const char* name = NameStr(column->attname);
    if (!(is_first || append_byte(out, ',')) || !append_string(out, (Bytes){name, strlen(name)}) ||
        !append_byte(out, ':')) {
      return false;
    }
    is_first = false;
    JsonWriter* own = &writer->columns[i];
    json_writer_prepare(own, column->atttypid, writer->user, writer->memory);
    if (!(writer->nulls[i] ? append_bytes(out, "null", strlen("null"))
                           : append_json(out, own, writer->values[i]))) {
      return false;
    }
  }
  return true;
}

static bool append_row(StringInfo out, JsonWriter* writer, Datum plain) {
  check_stack_depth();
  HeapTupleHeader header = DatumGetHeapTupleHeader(plain);
  HeapTupleData row = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
  TupleDesc columns =
      lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
  const bool fits =
      append_byte(out, '{') && append_fields(out, writer, &row, columns) && append_byte(out, '}');
  ReleaseTupleDesc(columns);
  return fits;
}

static bool append_plain(StringInfo out, JsonWriter* writer, Datum plain) {
  if (writer->kind == WRITES_ROW) return append_row(out, writer, plain);
  const Bytes bytes = bytes_of(plain);
  if (writer->kind == WRITES_JSONB) return append_jsonb(out, bytes);
  /* Only damaged text has a zero byte, and servers differ in what they make of it. */
  if (memchr(bytes.data, 0, bytes.size) != NULL) return append_by_server(out, writer, plain);
  return writer->kind == WRITES_JSON ? append_bytes(out, bytes.data, bytes.size)
                                     : append_string(out, bytes);
}

bool append_json(StringInfo out, JsonWriter* writer, Datum value) {
  if (writer->kind == WRITES_BY_SERVER) return append_by_server(out, writer, value);
  Whole whole = whole_plain(writer->user, &writer->hint, value);
  const bool fits = append_plain(out, writer, whole.datum);
  whole_release(&whole);
  return fits;
}

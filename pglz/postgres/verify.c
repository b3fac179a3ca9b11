/* pglz_inspect and pglz_verify. */
#include "value.h"

#include <access/heaptoast.h>
#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>

enum { MAX_COLUMNS = 6 };

/* A result whose columns are added in order. */
typedef struct Row {
  int count;
  Datum values[MAX_COLUMNS];
  bool nulls[MAX_COLUMNS];
} Row;

static void add(Row* row, bool known, Datum value) {
  row->nulls[row->count] = !known;
  row->values[row->count++] = value;
}

static void add_integer(Row* row, bool known, size_t size) {
  add(row, known, Int32GetDatum((int32)size));
}

static void add_text(Row* row, bool known, const char* phrase) {
  add(row, known, CStringGetTextDatum(phrase));
}

static Datum finish(Row* row, FunctionCallInfo fcinfo) {
  TupleDesc columns = NULL;
  if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
      columns->natts != row->count) {
    elog(ERROR, "the function is declared with the wrong columns");
  }
  return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), row->values, row->nulls));
}

static void open_argument(Value* value, FunctionCallInfo fcinfo) {
  const Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
  if (get_typlen(type) != -1) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("values of type %s are never compressed", format_type_be(type)));
  }
  value_open(value, PG_GETARG_DATUM(0));
}

PG_FUNCTION_INFO_V1(pglz_sql_inspect);
Datum pglz_sql_inspect(PG_FUNCTION_ARGS) {
  static const char* const forms[] = {[LIBPGLZ_FORM_SHORT_PLAIN] = "short",
                                      [LIBPGLZ_FORM_PLAIN] = "plain",
                                      [LIBPGLZ_FORM_COMPRESSED] = "compressed",
                                      [LIBPGLZ_FORM_EXTERNAL] = "external"};
  static const char* const methods[] = {
      [LIBPGLZ_METHOD_NONE] = "none", [LIBPGLZ_METHOD_PGLZ] = "pglz", [LIBPGLZ_METHOD_LZ4] = "lz4"};
  Value value;
  open_argument(&value, fcinfo);
  value_close(&value);
  const libpglz_toast_header* header = &value.header;
  const bool readable = value.inspected.status == LIBPGLZ_OK;
  const bool external = header->form == LIBPGLZ_FORM_EXTERNAL;
  const size_t chunks = (header->stored_size + TOAST_MAX_CHUNK_SIZE - 1) / TOAST_MAX_CHUNK_SIZE;

  Row row = {0};
  add_text(&row, readable, forms[header->form]);
  add_text(&row, readable, methods[header->method]);
  add_integer(&row, readable, header->raw_size);
  add_integer(&row, readable, external ? header->stored_size : header->datum_size);
  add_integer(&row, readable, external ? chunks : 0);
  add_text(&row, !readable, libpglz_describe(value.inspected.status));
  return finish(&row, fcinfo);
}

/* `bytes` are a compressed datum or the joined chunks of one, with the data at `data_start`. */
static libpglz_result verify_data(const Value* value, const char* bytes, size_t size,
                                  size_t data_start) {
  const size_t raw_size = value->header.raw_size;
  libpglz_result result;
  if (value->header.method == LIBPGLZ_METHOD_PGLZ) {
    result = libpglz_validate(bytes + data_start, size - data_start, raw_size);
    result.position += data_start;
    return result;
  }
  void* output = palloc(raw_size);
  result = value->header.form == LIBPGLZ_FORM_EXTERNAL
               ? libpglz_toast_decompress_stored(bytes, size, output, raw_size, &value->options)
               : libpglz_toast_decompress(bytes, size, output, raw_size, &value->options);
  pfree(output);
  return result;
}

static libpglz_result verify_chunks(Value* value, char* buffer) {
  const libpglz_toast_header* pointer = &value->header;
  const size_t size = pointer->stored_size;
  const libpglz_result result = value_read_stored(value, 0, buffer, size);
  value_raise_caught(value);
  if (result.status != LIBPGLZ_OK || pointer->method == LIBPGLZ_METHOD_NONE) return result;
  return verify_data(value, buffer, size, STREAM_WORD_SIZE);
}

static libpglz_result verify(Value* value) {
  const libpglz_toast_header* header = &value->header;
  if (value->inspected.status != LIBPGLZ_OK) return value->inspected;
  if (header->form == LIBPGLZ_FORM_COMPRESSED) {
    return verify_data(value, (const char*)value->datum, header->datum_size, header->header_size);
  }
  if (header->form != LIBPGLZ_FORM_EXTERNAL) return value->inspected;
  char* buffer = palloc(header->stored_size);
  const libpglz_result result = verify_chunks(value, buffer);
  pfree(buffer);
  return result;
}

PG_FUNCTION_INFO_V1(pglz_sql_verify);
Datum pglz_sql_verify(PG_FUNCTION_ARGS) {
  Value value;
  open_argument(&value, fcinfo);
  const libpglz_result result = verify(&value);
  value_close(&value);
  const bool damaged = result.status != LIBPGLZ_OK;

  Row row = {0};
  /* What this build can't decode is neither good nor bad. */
  const bool decodable = libpglz_toast_supports(value.header.method);
  add(&row, decodable || result.status != LIBPGLZ_UNSUPPORTED, BoolGetDatum(!damaged));
  add_text(&row, damaged, libpglz_describe(result.status));
  add_integer(&row, damaged, result.position);
  add_integer(&row, !is_chunk_status(result.status), result.size);
  return finish(&row, fcinfo);
}

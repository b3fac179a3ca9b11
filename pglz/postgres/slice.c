/* pglz_substr and pglz_right. */
#include "characters.h"
#include "value.h"

#include <fmgr.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>

/* The server is as quick for a slice that ends within this many bytes or characters. */
enum { SHORT_PREFIX = 256 };

static bool is_multibyte(void) {
  return pg_database_encoding_max_length() > 1;
}

static void open_checked(Value* value, Datum datum) {
  value_open(value, datum);
  value_check(value, value->inspected);
}

/* `server_substr` takes the same arguments, and does what we can't do better. */
static Datum substr(FunctionCallInfo fcinfo, PGFunction server_substr, bool multibyte) {
  const int64 start = PG_GETARG_INT32(1);
  const int64 count = PG_GETARG_INT32(2);
  const int64 begin = Max(start, 1) - 1;
  const int64 end = start - 1 + count;
  if (count < 0 || end <= SHORT_PREFIX) return server_substr(fcinfo);

  Value value;
  open_checked(&value, PG_GETARG_DATUM(0));
  Datum result;
  if (value.header.method != LIBPGLZ_METHOD_PGLZ) {
    result = server_substr(fcinfo);
  } else if (multibyte && begin < (int64)value.header.raw_size) {
    result = PointerGetDatum(slice_characters(&value, begin, end - begin));
  } else {
    result = PointerGetDatum(value_slice(&value, begin, end - begin));
  }
  value_close(&value);
  return result;
}

PG_FUNCTION_INFO_V1(pglz_sql_substr_bytea);
Datum pglz_sql_substr_bytea(PG_FUNCTION_ARGS) {
  return substr(fcinfo, bytea_substr, false);
}

PG_FUNCTION_INFO_V1(pglz_sql_substr_text);
Datum pglz_sql_substr_text(PG_FUNCTION_ARGS) {
  return substr(fcinfo, text_substr, is_multibyte());
}

static text* server_right(const text* value, int32 n) {
  return DatumGetTextPP(DirectFunctionCall2(text_right, PointerGetDatum(value), Int32GetDatum(n)));
}

/* How many characters a negative n drops. The least integer has no negation, and servers that
 * overflow on it drop none, so ask this one. */
static size_t dropped_by(int32 n) {
  if (n > PG_INT32_MIN) return -n;
  const text* rest = server_right(cstring_to_text("x"), n);
  return VARSIZE_ANY_EXHDR(rest) > 0 ? 0 : PG_INT32_MAX;
}

static struct varlena* right_bytes(Value* value, int32 n) {
  const size_t size = value->header.raw_size;
  return value_slice(value, n < 0 ? dropped_by(n) : size - Min((size_t)n, size), size);
}

static text* right_characters(Value* value, int32 n) {
  const size_t size = value->header.raw_size;
  if (n >= 0 && GetDatabaseEncoding() == PG_UTF8) return last_utf8_characters(value, n);
  if (value->header.method != LIBPGLZ_METHOD_PGLZ) return server_right(value->datum, n);
  if (n < 0) return slice_characters(value, dropped_by(n), size);
  return server_right(value_slice(value, 0, size), n);
}

static Datum right(FunctionCallInfo fcinfo, bool multibyte) {
  const int32 n = PG_GETARG_INT32(1);
  Value value;
  open_checked(&value, PG_GETARG_DATUM(0));
  struct varlena* result = multibyte ? right_characters(&value, n) : right_bytes(&value, n);
  value_close(&value);
  return PointerGetDatum(result);
}

PG_FUNCTION_INFO_V1(pglz_sql_right_bytea);
Datum pglz_sql_right_bytea(PG_FUNCTION_ARGS) {
  return right(fcinfo, false);
}

PG_FUNCTION_INFO_V1(pglz_sql_right_text);
Datum pglz_sql_right_text(PG_FUNCTION_ARGS) {
  return right(fcinfo, is_multibyte());
}

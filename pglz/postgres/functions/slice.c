/* pglz_substr and pglz_right. */
#include "characters.h"

#include <access/detoast.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>

/* For a read that ends at about `end`. */
static StoredValue* open_up_to(Datum datum, size_t end) {
  StoredValue* value = value_of_argument(datum);
  if (value->header.method == LIBPGLZ_METHOD_LZ4 && end > nearly_all(&value->header)) {
    value_open(value, PointerGetDatum(detoast_attr(value->datum)));
    value->keeps_prefix = true; /* It is all there, so views needn't copy it. */
  }
  return value;
}

static Datum finish(StoredValue* value, const struct varlena* slice) {
  if (slice == NULL) value_raise(value);
  value_destroy(value);
  return PointerGetDatum(slice);
}

/* `server_substr` takes the same arguments, and has the error for a negative count. */
static Datum substr(FunctionCallInfo fcinfo, PGFunction server_substr, bool multibyte) {
  if (PG_GETARG_INT32(2) < 0 || !is_toasted(PG_GETARG_DATUM(0))) return server_substr(fcinfo);
  const Span span = substr_span(PG_GETARG_INT32(1), PG_GETARG_INT32(2));
  /* For multibyte text the server reads further than it needs, and might meet damage there. */
  if (!multibyte && span.begin + span.length <= SHORT_PREFIX) return server_substr(fcinfo);
  StoredValue* value = open_up_to(PG_GETARG_DATUM(0), span.begin + span.length);
  TextCursor cursor = {.value = value};
  return finish(value,
                multibyte ? text_cut(&cursor, span) : value_slice(value, span.begin, span.length));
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

static struct varlena* right_bytes(StoredValue* value, int32 n) {
  const size_t size = value->header.raw_size;
  return value_slice(value, n < 0 ? dropped_by(n) : size - Min((size_t)n, size), size);
}

static text* right_characters(StoredValue* value, int32 n) {
  const size_t size = value->header.raw_size;
  TextCursor cursor = {.value = value};
  if (n < 0) return text_cut(&cursor, (Span){dropped_by(n), size});
  if (GetDatabaseEncoding() == PG_UTF8) return text_take_last(&cursor, n);
  const text* whole = value_slice(value, 0, size);
  return whole != NULL ? server_right(whole, n) : NULL;
}

static Datum right(FunctionCallInfo fcinfo, bool multibyte) {
  const int32 n = PG_GETARG_INT32(1);
  StoredValue* value = open_up_to(PG_GETARG_DATUM(0), SIZE_MAX);
  return finish(value, multibyte ? right_characters(value, n) : right_bytes(value, n));
}

PG_FUNCTION_INFO_V1(pglz_sql_right_bytea);
Datum pglz_sql_right_bytea(PG_FUNCTION_ARGS) {
  return right(fcinfo, false);
}

PG_FUNCTION_INFO_V1(pglz_sql_right_text);
Datum pglz_sql_right_text(PG_FUNCTION_ARGS) {
  return right(fcinfo, is_multibyte());
}

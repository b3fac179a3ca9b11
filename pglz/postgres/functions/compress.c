/* pglz_compress. */
#include "functions/compression.h"

#include <utils/builtins.h>

PG_FUNCTION_INFO_V1(pglz_sql_compress);
Datum pglz_sql_compress(PG_FUNCTION_ARGS) {
  const libpglz_level level = level_named(text_to_cstring(PG_GETARG_TEXT_PP(1)));
  StoredValue* value = value_of_argument(PG_GETARG_DATUM(0));
  struct varlena* plain = value->datum;
  if (VARATT_IS_EXTERNAL(plain) || VARATT_IS_COMPRESSED(plain)) {
    plain = value_slice(value, 0, value->header.raw_size);
    if (plain == NULL) value_raise(value);
  }
  struct varlena* result = compress_plain(value, plain, level);
  value_destroy(value);
  return PointerGetDatum(result);
}

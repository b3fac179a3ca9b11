/* pglz_compress. */
#include "value.h"

#include <utils/builtins.h>

static libpglz_level level_named(const char* name) {
  if (pg_strcasecmp(name, "fast") == 0) return LIBPGLZ_LEVEL_FAST;
  if (pg_strcasecmp(name, "balanced") == 0) return LIBPGLZ_LEVEL_BALANCED;
  if (pg_strcasecmp(name, "best") == 0) return LIBPGLZ_LEVEL_BEST;
  if (pg_strcasecmp(name, "postgres") == 0) return LIBPGLZ_LEVEL_POSTGRES;
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("unknown pglz level \"%s\"", name),
          errhint("The levels are fast, balanced, best and postgres."));
}

/* Returns `plain` itself where PostgreSQL's rules give up. They are kept so that few values fit an
 * index key only thanks to us: such a value could not be restored from a dump. */
static struct varlena* compress(StoredValue* value, struct varlena* plain, libpglz_level level) {
  const size_t raw_size = VARSIZE_ANY_EXHDR(plain);
  const size_t capacity = libpglz_toast_max_stream_size(raw_size);
  const size_t memory_size = libpglz_compressor_memory_size(level, raw_size);
  void* memory = palloc(memory_size);
  char* datum = palloc(VARHDRSZ_COMPRESSED + capacity);

  const libpglz_compress_options options = {.strategy = libpglz_pg_strategy_default,
                                            .cancel = value->cancel};
  libpglz_result result = libpglz_compressor_compress(
      libpglz_compressor_init(memory, memory_size, level, &options), VARDATA_ANY(plain), raw_size,
      datum + VARHDRSZ_COMPRESSED, capacity);
  value_ok(value, result);
  pfree(memory);
  if (result.status == LIBPGLZ_GAVE_UP || result.status == LIBPGLZ_OUTPUT_TOO_SMALL) {
    pfree(datum);
    return plain;
  }
  if (result.status == LIBPGLZ_OK) {
    result = libpglz_toast_write_compressed_header(raw_size, result.size, datum,
                                                   VARHDRSZ_COMPRESSED, SERVER_BYTE_ORDER);
  }
  if (result.status != LIBPGLZ_OK) {
    elog(ERROR, "could not compress value: %s", libpglz_describe(result.status));
  }
  return (struct varlena*)datum;
}

PG_FUNCTION_INFO_V1(pglz_sql_compress);
Datum pglz_sql_compress(PG_FUNCTION_ARGS) {
  const libpglz_level level = level_named(text_to_cstring(PG_GETARG_TEXT_PP(1)));
  StoredValue* value = value_of_argument(PG_GETARG_DATUM(0));
  struct varlena* plain = value->datum;
  if (VARATT_IS_EXTERNAL(plain) || VARATT_IS_COMPRESSED(plain)) {
    plain = value_slice(value, 0, value->header.raw_size);
    if (plain == NULL) value_raise(value);
  }
  struct varlena* result = compress(value, plain, level);
  value_destroy(value);
  return PointerGetDatum(result);
}

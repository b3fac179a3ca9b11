#include "functions/compression.h"

#include <access/detoast.h>

libpglz_level level_named(const char* name) {
  if (pg_strcasecmp(name, "fast") == 0) return LIBPGLZ_LEVEL_FAST;
  if (pg_strcasecmp(name, "balanced") == 0) return LIBPGLZ_LEVEL_BALANCED;
  if (pg_strcasecmp(name, "best") == 0) return LIBPGLZ_LEVEL_BEST;
  if (pg_strcasecmp(name, "postgres") == 0) return LIBPGLZ_LEVEL_POSTGRES;
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("unknown pglz level \"%s\"", name),
          errhint("The levels are fast, balanced, best and postgres."));
}

/* A dump holds plain values, which the restoring server compresses in its own way. So a value that
 * fitted a page or an index entry only thanks to us could not be restored. A copy keeps its stored
 * form wherever it goes, so no look at the column or its indexes can rule that out. Only the size
 * can: neither a row nor an index entry is ever larger than a page. */
static bool is_left_to_server(size_t stream_size) {
  return VARHDRSZ_COMPRESSED + stream_size <= BLCKSZ;
}

struct varlena* compress_plain(StoredValue* value, struct varlena* plain, libpglz_level level) {
  const size_t raw_size = VARSIZE_ANY_EXHDR(plain);
  const size_t capacity = libpglz_toast_max_stream_size(raw_size);
  if (is_left_to_server(capacity)) return plain;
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
  if (result.status == LIBPGLZ_GAVE_UP || result.status == LIBPGLZ_OUTPUT_TOO_SMALL ||
      (result.status == LIBPGLZ_OK && is_left_to_server(result.size))) {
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

size_t stored_size_of(const struct varlena* datum) {
  return toast_datum_size(PointerGetDatum(datum));
}

size_t size_in_place_of(const struct varlena* old, const struct varlena* replacement) {
  return VARSIZE(replacement) - (VARATT_IS_EXTERNAL(old) ? VARHDRSZ : 0);
}

struct varlena* sound_plain_value(StoredValue* value, Datum datum, const ContentRule* rule) {
  const Verdict verdict = judge_value(value, datum, rule);
  if (verdict.damage != NULL && !verdict.is_intact) return NULL;
  const void* plain = NULL;
  const libpglz_result result = libpglz_toast_reader_detoast(value->reader, &plain);
  return value_ok(value, result) ? unconstify(void*, plain) : NULL;
}

struct varlena* compress_smaller(StoredValue* value, struct varlena* plain, libpglz_level level) {
  struct varlena* compressed = compress_plain(value, plain, level);
  const bool shrinks = size_in_place_of(value->datum, compressed) < stored_size_of(value->datum);
  return compressed != plain && shrinks ? compressed : NULL;
}

/* What a datum's header tells about who should read it. */
#ifndef PGLZ_ACCELERATE_DATUMS_H
#define PGLZ_ACCELERATE_DATUMS_H

#include "value.h"

#include <access/detoast.h>
#include <access/toast_compression.h>

enum {
  /* The server passes over fewer plain bytes than this before we are set up. */
  MIN_LARGE_SIZE = 256,
  /* The same for compressed bytes in a row. Its decoder's time goes by those, not by its output. */
  MIN_COSTLY_STREAM = 320
};

static inline struct varlena* header_of(Datum datum) {
  return (struct varlena*)DatumGetPointer(datum);
}

static inline bool is_large(Datum datum) {
  const struct varlena* header = header_of(datum);
  if (VARATT_IS_1B(header)) return VARATT_IS_EXTERNAL(header);
  return VARATT_IS_COMPRESSED(header) || VARSIZE(header) >= MIN_LARGE_SIZE;
}

/* False if it points into memory. */
static inline bool is_cacheable(Datum datum) {
  return !VARATT_IS_EXTERNAL(header_of(datum)) || VARATT_IS_EXTERNAL_ONDISK(header_of(datum));
}

/* Whether the server spends long enough on detoasting it that we can save some of that. */
static inline bool is_costly(Datum datum) {
  const struct varlena* header = header_of(datum);
  return VARATT_IS_EXTERNAL_ONDISK(header) ||
         (VARATT_IS_COMPRESSED(header) && VARSIZE(header) >= MIN_COSTLY_STREAM);
}

static inline bool is_pglz(Datum datum) {
  return toast_get_compression_id(header_of(datum)) == TOAST_PGLZ_COMPRESSION_ID;
}

static inline bool is_lz4(Datum datum) {
  return toast_get_compression_id(header_of(datum)) == TOAST_LZ4_COMPRESSION_ID;
}

static inline size_t raw_size_of(Datum datum) {
  return toast_raw_datum_size(datum) - VARHDRSZ;
}

#endif

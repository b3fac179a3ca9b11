/* The values that one query has open, so that each is fetched and decoded once. */
#ifndef PGLZ_ACCELERATE_CACHE_H
#define PGLZ_ACCELERATE_CACHE_H

#include "accelerate/cached_value.h"

#include <access/toast_compression.h>

/* Enough for the large columns of a row, even of a join. */
enum { MAX_CACHED_VALUES = 16 };

/* Start with all zeros but the first four fields. */
typedef struct ValueCache {
  MemoryContext memory;
  /* The query's tables, of which any may be null. Only their chunk scans are left open. */
  const Relation* tables;
  int table_count;
  const List* range_table;

  /* If it is null when the first value comes, the range table decides. */
  Counters* counters;

  /* Whether it is between cache_start_run() and cache_end_run(). */
  bool running;
  /* How many places in the query may read a stored value. */
  int reader_count;

  CachedValue* entries[MAX_CACHED_VALUES];
  int entry_count;
  size_t total_size;
  uint64 clock;
} ValueCache;

/* What a reader remembers of the value that it used last. Start with all zeros. */
typedef struct CacheHint {
  int index;
  uint64 filled_at;
} CacheHint;

/* For a toasted datum: false if it points into memory. */
static inline bool is_cacheable(Datum datum) {
  const char* header = DatumGetPointer(datum);
  return !VARATT_IS_EXTERNAL(header) || VARATT_IS_EXTERNAL_ONDISK(header);
}

static inline bool is_lz4(Datum datum) {
  return toast_get_compression_id((struct varlena*)DatumGetPointer(datum)) ==
         TOAST_LZ4_COMPRESSION_ID;
}

/* Whether a whole read of a toasted datum gains by going through the cache. */
bool cache_speeds_whole_read(const ValueCache* cache, Datum datum);

/* The entry of a cacheable datum, which stays as it is until it is released. Null if every entry is
 * held. `goes_on` means that this is a later step of a read, and not another read. */
CachedValue* cache_acquire(ValueCache* cache, CacheHint* hint, Datum datum, bool goes_on);
void cache_release(ValueCache* cache, CachedValue* entry);
/* Releases an entry that no one else holds, and frees it. */
void cache_discard(ValueCache* cache, CachedValue* entry);

/* In between, the current resource owner must be the same at every use of the cache. After an error
 * in between, the cache may only be dropped with its memory. */
void cache_start_run(ValueCache* cache);
void cache_end_run(ValueCache* cache);

#endif

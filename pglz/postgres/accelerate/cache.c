/* Queries go row by row, so the value that a reader used last is done with by the time it asks for
 * another. Its entry is the one to fill again: each column then keeps to one set of buffers, which
 * stays in the CPU's cache. If another reader has filled that entry since, it may hold a value of
 * the current row, and the reader takes a new entry instead. */
#include "accelerate/cache.h"

#include <utils/memutils.h>
#include <utils/rel.h>

#include "accelerate/settings.h"

bool cache_speeds_whole_read(const ValueCache* cache, Datum datum) {
  /* The server decodes lz4 as fast as we can. */
  return is_cacheable(datum) && (cache->reader_count > 1 || !is_lz4(datum));
}

static int find(const ValueCache* cache, Datum datum) {
  for (int i = 0; i < cache->entry_count; ++i) {
    if (cache->entries[i] != NULL && cached_holds(cache->entries[i], datum)) return i;
  }
  return -1;
}

/* Of those that aren't held. -1 if there is none. */
static int least_recently_used(const ValueCache* cache) {
  int oldest = -1;
  for (int i = 0; i < cache->entry_count; ++i) {
    const CachedValue* entry = cache->entries[i];
    if (entry == NULL || entry->holders > 0) continue;
    if (oldest < 0 || entry->used_at < cache->entries[oldest]->used_at) oldest = i;
  }
  return oldest;
}

static int choose_for_filling(ValueCache* cache, const CacheHint* hint) {
  const CachedValue* own = cache->entries[hint->index];
  if (own != NULL && own->filled_at == hint->filled_at && own->holders == 0) return hint->index;
  for (int i = 0; i < MAX_CACHED_VALUES; ++i) {
    if (cache->entries[i] != NULL) continue;
    if (cache->counters == NULL) cache->counters = counters_for(cache->range_table);
    cache->entries[i] = cached_create(cache->memory, cache->counters);
    cache->entry_count = Max(cache->entry_count, i + 1);
    return i;
  }
  return least_recently_used(cache);
}

CachedValue* cache_acquire(ValueCache* cache, CacheHint* hint, Datum datum, bool goes_on) {
  int index = find(cache, datum);
  if (index < 0) {
    index = choose_for_filling(cache, hint);
    if (index < 0) return NULL;
    cached_fill(cache->entries[index], datum, cache->reader_count > 1);
    cache->entries[index]->filled_at = ++cache->clock;
  } else if (!goes_on) {
    ++cache->entries[index]->read_count;
    ++cache->counters->cache_hits;
  }
  CachedValue* entry = cache->entries[index];
  entry->used_at = ++cache->clock;
  ++entry->holders;
  *hint = (CacheHint){index, entry->filled_at};
  return entry;
}

static void remove_entry(ValueCache* cache, int index) {
  cache->total_size -= cache->entries[index]->memory_size;
  cached_destroy(cache->entries[index]);
  cache->entries[index] = NULL;
}

void cache_discard(ValueCache* cache, CachedValue* entry) {
  Assert(entry->holders == 1);
  cached_update_counters(entry);
  for (int i = 0; i < cache->entry_count; ++i) {
    if (cache->entries[i] == entry) remove_entry(cache, i);
  }
}

void cache_release(ValueCache* cache, CachedValue* entry) {
  --entry->holders;
  cached_update_counters(entry);

  cache->total_size -= entry->memory_size;
  entry->memory_size = MemoryContextMemAllocated(entry->memory, false);
  cache->total_size += entry->memory_size;
  const size_t limit = cache_limit();
  /* One that is too large by itself must not push the others out first. */
  if (entry->memory_size > limit) entry->used_at = 0;
  while (cache->total_size > limit) {
    const int index = least_recently_used(cache);
    if (index < 0) break;
    remove_entry(cache, index);
  }
}

void cache_start_run(ValueCache* cache) {
  cache->running = true;
}

void cache_end_run(ValueCache* cache) {
  cache->running = false;
}

/* There are three ways to get at part of a value: decode all of it, extend its prefix, or seek. A
 * seek is the cheapest for one short read that lies far in, but leaves nothing for the next read. A
 * prefix costs a little for each step. The rows of a query are read alike, so each choice goes by
 * what became of the value that the entry held before. */
#include "accelerate/cached_value.h"

#include <access/detoast.h>
#include <utils/memutils.h>

enum {
  /* Over a shorter distance, a seek saves less than it costs. */
  MIN_SEEK_DISTANCE = 64 * 1024,
  /* A prefix up to this size stays in the CPU's cache, so keeping it costs nothing. */
  CHEAP_PREFIX_SIZE = 512 * 1024
};

CachedValue* cached_create(MemoryContext parent, Counters* counters) {
  MemoryContext memory = AllocSetContextCreate(parent, "pglz cached value", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  CachedValue* entry = palloc0(sizeof *entry);
  entry->memory = memory;
  entry->counters = counters;
  entry->value = value_create();
  MemoryContextSwitchTo(callers);
  return entry;
}

void cached_destroy(CachedValue* entry) {
  MemoryContextDelete(entry->memory);
}

/* A pointer's value can't change while a snapshot sees it, so equal bytes mean an equal value. */
bool cached_holds(const CachedValue* entry, Datum datum) {
  const char* bytes = DatumGetPointer(datum);
  return entry->stored_size == VARSIZE_ANY(bytes) &&
         memcmp(entry->stored, bytes, entry->stored_size) == 0;
}

void cached_fill(CachedValue* entry, Datum datum, bool has_several_readers) {
  entry->expects_more_reads = has_several_readers && entry->read_count != 1;
  entry->expects_whole = entry->needed_size > nearly_all(&entry->header);
  if (entry->servers_copy != NULL) pfree(entry->servers_copy);
  entry->whole = entry->servers_copy = NULL;
  entry->root.type = LIBPGLZ_JSONB_ABSENT;
  entry->read_count = 1;
  entry->stored_size = entry->needed_size = entry->decoded_size = 0;
  entry->counted_size = entry->counted_chunks = 0;

  const size_t size = VARSIZE_ANY(DatumGetPointer(datum));
  if (size > entry->stored_capacity) {
    if (entry->stored != NULL) pfree(entry->stored);
    entry->stored = MemoryContextAlloc(entry->memory, size);
    entry->stored_capacity = size;
  }
  memcpy(entry->stored, DatumGetPointer(datum), size);
  entry->stored_size = size;
  entry->is_open = value_open(entry->value, PointerGetDatum(entry->stored));
  entry->header = entry->value->header;

  ++entry->counters->values_decoded;
  entry->counters->bytes_skipped += entry->header.raw_size;
  entry->counters->chunks_skipped += chunk_count(&entry->header);
}

static void let_server_decode(CachedValue* entry) {
  cached_update_counters(entry);
  MemoryContext callers = MemoryContextSwitchTo(entry->memory);
  entry->whole = entry->servers_copy = detoast_attr(entry->stored);
  MemoryContextSwitchTo(callers);
  entry->root.type = LIBPGLZ_JSONB_ABSENT;
  entry->is_open = value_open(entry->value, PointerGetDatum(entry->whole));
  entry->value->chunks_fetched = chunk_count(&entry->header);
}

static bool decode_whole(CachedValue* entry) {
  if (entry->whole != NULL) return true;
  const void* datum = NULL;
  if (entry->header.method == LIBPGLZ_METHOD_LZ4) {
    let_server_decode(entry);
  } else if (entry->is_open &&
             value_ok(entry->value, libpglz_toast_reader_detoast(entry->value->reader, &datum))) {
    entry->whole = (struct varlena*)datum;
  }
  return entry->whole != NULL;
}

struct varlena* cached_whole(CachedValue* entry) {
  entry->needed_size = entry->header.raw_size;
  decode_whole(entry);
  return entry->whole;
}

struct varlena* cached_whole_or_raise(CachedValue* entry) {
  if (cached_whole(entry) == NULL) let_server_decode(entry);
  return entry->whole;
}

bool cached_fits(const CachedValue* entry) {
  return entry->header.raw_size + entry->header.stored_size < cache_limit();
}

bool cached_prepare_walk(CachedValue* entry, size_t end) {
  const libpglz_toast_header* header = &entry->header;
  entry->needed_size = Max(entry->needed_size, end);
  const bool keeps = end <= CHEAP_PREFIX_SIZE || (entry->expects_more_reads && cached_fits(entry));
  if (end > nearly_all(header) && (keeps || header->method == LIBPGLZ_METHOD_LZ4) &&
      header->method != LIBPGLZ_METHOD_NONE && !decode_whole(entry)) {
    return false;
  }
  entry->value->keeps_prefix = keeps || entry->whole != NULL;
  return entry->is_open;
}

bool cached_prepare_lookup(CachedValue* entry) {
  const bool goes_whole = entry->expects_whole && entry->header.raw_size <= CHEAP_PREFIX_SIZE &&
                          entry->header.method != LIBPGLZ_METHOD_NONE;
  return (!goes_whole || decode_whole(entry)) && entry->is_open;
}

static size_t prefix_size(const CachedValue* entry) {
  const void* unused = NULL;
  return libpglz_toast_reader_prefix(entry->value->reader, 0, &unused).size;
}

bool cached_prepare_slice(CachedValue* entry, size_t offset, size_t size) {
  const libpglz_toast_method method = entry->header.method;
  const bool is_far = entry->whole == NULL && offset >= prefix_size(entry) + MIN_SEEK_DISTANCE;
  const bool wants_prefix = entry->expects_more_reads && cached_fits(entry);
  if (method == LIBPGLZ_METHOD_NONE || (method == LIBPGLZ_METHOD_PGLZ && is_far && !wants_prefix)) {
    entry->decoded_size += size;
    return entry->is_open;
  }
  if (!cached_prepare_walk(entry, offset + size)) return false;
  if (entry->whole != NULL) return true;
  if (!entry->value->keeps_prefix) {
    entry->decoded_size += size;
    return true;
  }
  const void* unused = NULL;
  return value_ok(entry->value,
                  libpglz_toast_reader_prefix(entry->value->reader, offset + size, &unused));
}

void cached_update_counters(CachedValue* entry) {
  const libpglz_toast_header* header = &entry->header;
  if (entry->whole != NULL && entry->counted_size == header->raw_size) return;
  const size_t decoded =
      entry->whole != NULL ? header->raw_size : Max(entry->decoded_size, prefix_size(entry));
  const size_t bytes = Max(Min(decoded, header->raw_size), entry->counted_size);
  entry->counters->bytes_decoded += bytes - entry->counted_size;
  entry->counters->bytes_skipped -= bytes - entry->counted_size;
  entry->counted_size = bytes;

  const size_t chunks = Min(entry->value->chunks_fetched, chunk_count(header));
  entry->counters->chunks_fetched += chunks - entry->counted_chunks;
  entry->counters->chunks_skipped -= chunks - entry->counted_chunks;
  entry->counted_chunks = chunks;
}

/* There are three ways to get at part of a value: decode all of it, extend its prefix, or seek. A
 * seek is the cheapest for one short read that lies far in, but leaves nothing for the next read. A
 * prefix costs a fetch for each step. The rows of a query are read alike, so each choice goes by
 * what became of the value that the entry held before. */
#include "accelerate/cached_value.h"

#include <utils/memutils.h>

#include "guard.h"

enum {
  /* Over a shorter distance, a seek saves less than it costs. */
  MIN_SEEK_DISTANCE = 64 * 1024,
  /* A prefix up to this size stays in the CPU's cache, so keeping it costs nothing. */
  CHEAP_PREFIX_SIZE = 512 * 1024,
  /* To decode this much in vain costs about as much as the fetches that a right guess saves. */
  MAX_GUESSED_PREFIX = 16 * 1024,
  /* A smaller lz4 value is decoded whole in the time that a second fetch takes. */
  MIN_PARTLY_DECODED_LZ4 = 8 * 1024
};

CachedValue* cached_create(void) {
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz cached value", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  CachedValue* entry = palloc0(sizeof *entry);
  entry->memory = memory;
  entry->value = value_create();
  MemoryContextSwitchTo(callers);
  return entry;
}

/* A pointer's value can't change while a snapshot sees it, so equal bytes mean an equal value. */
bool cached_holds(const CachedValue* entry, Datum datum) {
  return entry->key_size == VARSIZE_ANY(header_of(datum)) &&
         memcmp(entry->key, header_of(datum), entry->key_size) == 0;
}

/* A plain datum has nothing worth finding again, and one that the cache can't keep isn't found. */
static void store_key(CachedValue* entry, Datum datum) {
  const size_t size = VARSIZE_ANY(header_of(datum));
  entry->stored = header_of(datum);
  entry->key_size = 0;
  if (!is_toasted(datum) || size > cache_limit()) return;
  if (size > entry->key_capacity) {
    if (entry->key != NULL) pfree(entry->key);
    entry->key = MemoryContextAlloc(entry->memory, size);
    entry->key_capacity = size;
  }
  entry->stored = memcpy(entry->key, header_of(datum), size);
  entry->key_size = size;
}

void cached_fill(CachedValue* entry, Datum datum, bool follows_own, bool has_several_readers) {
  entry->expects_more_reads = has_several_readers && (!follows_own || entry->read_count != 1);
  entry->expected_size = follows_own ? entry->needed_size : 0;
  entry->expects_whole = entry->expected_size > nearly_all(&entry->header);
  if (entry->servers_copy != NULL) pfree(entry->servers_copy);
  entry->whole = entry->servers_copy = NULL;
  entry->root.type = LIBPGLZ_JSONB_ABSENT;
  entry->read_count = 1;
  entry->needed_size = entry->decoded_size = entry->counted_size = entry->counted_chunks = 0;

  store_key(entry, datum);
  entry->is_open = value_open(entry->value, PointerGetDatum(entry->stored));
  entry->header = entry->value->header;
  if (!is_toasted(datum)) {
    entry->whole = entry->stored;
    entry->counted_size = entry->header.raw_size;
    return;
  }
  ++counters[VALUES_DECODED];
  counters[BYTES_SKIPPED] += entry->header.raw_size;
  counters[CHUNKS_SKIPPED] += chunk_count(&entry->header);
}

static void adopt_servers_copy(CachedValue* entry, struct varlena* copy) {
  cached_update_counters(entry);
  entry->whole = entry->servers_copy = copy;
  entry->root.type = LIBPGLZ_JSONB_ABSENT;
  entry->is_open = value_open(entry->value, PointerGetDatum(copy));
  entry->value->chunks_fetched = chunk_count(&entry->header);
}

static void decompress_in_place(void* datum) {
  *(struct varlena**)datum = detoast_attr(*(struct varlena**)datum);
}

/* The server fetches every chunk of an lz4 value for any read, so an error there is its own. But a
 * slice may lie before damage in the stream, so that must raise none. */
static void decode_lz4(CachedValue* entry) {
  MemoryContext callers = MemoryContextSwitchTo(entry->memory);
  struct varlena* stream = detoast_external_attr(entry->stored);
  struct varlena* plain = stream;
  ErrorData* error = catch_error(decompress_in_place, &plain);
  MemoryContextSwitchTo(callers);
  if (stream != entry->stored && (stream != plain || error != NULL)) pfree(stream);
  if (error == NULL) {
    adopt_servers_copy(entry, plain);
  } else if (error->sqlerrcode != ERRCODE_DATA_CORRUPTED) {
    ReThrowError(error);
  }
}

static bool decode_whole(CachedValue* entry) {
  if (entry->whole != NULL) return true;
  const void* datum = NULL;
  if (entry->header.method == LIBPGLZ_METHOD_LZ4) {
    decode_lz4(entry);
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
  if (cached_whole(entry) != NULL) return entry->whole;
  MemoryContext callers = MemoryContextSwitchTo(entry->memory);
  adopt_servers_copy(entry, detoast_attr(entry->stored));
  MemoryContextSwitchTo(callers);
  return entry->whole;
}

bool cached_fits(const CachedValue* entry) {
  return entry->header.raw_size + entry->header.stored_size < cache_limit();
}

bool cached_contains(const CachedValue* entry, Datum pointer) {
  return entry->whole != NULL && entry->whole != entry->stored &&
         (uintptr_t)pointer - (uintptr_t)entry->whole < VARSIZE(entry->whole);
}

/* Each time a prefix grows it is copied, so a long one would take more memory than the whole. */
static bool is_best_decoded_whole(const CachedValue* entry, size_t end) {
  return end > nearly_all(&entry->header) ||
         (end > CHEAP_PREFIX_SIZE && end > cache_limit() / 3 && !cached_fits(entry));
}

bool cached_prefix(CachedValue* entry, size_t wanted, const char** bytes, size_t* size) {
  if (entry->whole == NULL && !is_best_decoded_whole(entry, wanted)) {
    const void* start = NULL;
    const libpglz_result prefix = libpglz_toast_reader_prefix(entry->value->reader, wanted, &start);
    *bytes = start;
    *size = prefix.size;
    return value_ok(entry->value, prefix);
  }
  if (!decode_whole(entry)) return false;
  *bytes = VARDATA_ANY(entry->whole);
  *size = VARSIZE_ANY_EXHDR(entry->whole);
  return entry->is_open;
}

bool cached_keep_prefix(CachedValue* entry, size_t wanted) {
  const char* bytes = NULL;
  size_t size = 0;
  return cached_prefix(entry, wanted, &bytes, &size);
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

bool cached_prepare_search(CachedValue* entry) {
  if (!may_skip_checks()) return decode_whole(entry) && entry->is_open;
  if (!entry->is_open || entry->header.method == LIBPGLZ_METHOD_NONE) return entry->is_open;
  const size_t raw_size = entry->header.raw_size;
  const bool is_lz4_value = entry->header.method == LIBPGLZ_METHOD_LZ4;
  if ((entry->expects_whole && (is_lz4_value || raw_size <= CHEAP_PREFIX_SIZE)) ||
      (is_lz4_value && raw_size < MIN_PARTLY_DECODED_LZ4)) {
    return cached_keep_prefix(entry, raw_size);
  }
  return entry->expected_size == 0 ||
         cached_keep_prefix(entry, Min(entry->expected_size, (size_t)MAX_GUESSED_PREFIX));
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
  return cached_keep_prefix(entry, offset + size);
}

void cached_update_counters(CachedValue* entry) {
  const libpglz_toast_header* header = &entry->header;
  if (entry->whole != NULL && entry->counted_size == header->raw_size) return;
  const size_t decoded =
      entry->whole != NULL ? header->raw_size : Max(entry->decoded_size, prefix_size(entry));
  const size_t bytes = Max(Min(decoded, header->raw_size), entry->counted_size);
  counters[BYTES_DECODED] += bytes - entry->counted_size;
  counters[BYTES_SKIPPED] -= bytes - entry->counted_size;
  entry->counted_size = bytes;

  const size_t chunks = Min(entry->value->chunks_fetched, chunk_count(header));
  counters[CHUNKS_FETCHED] += chunks - entry->counted_chunks;
  counters[CHUNKS_SKIPPED] -= chunks - entry->counted_chunks;
  entry->counted_chunks = chunks;
}

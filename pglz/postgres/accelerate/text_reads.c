/* Whatever is out of the ordinary, such as damage or a negative length, goes to the server's own
 * function, so that it gives its own answer or error. */
#include "accelerate/text_reads.h"

#include <mb/pg_wchar.h>

#include "characters.h"

/* The next three return 0 to leave the call to the server. No result is 0 but an empty value's
 * length, which the server can find as well. */

static Datum read_length(CachedValue* entry) {
  const size_t raw_size = entry->header.raw_size;
  TextCursor cursor = {.value = entry->value};
  if (!cached_prepare_walk(entry, raw_size) || !text_skip(&cursor, SIZE_MAX)) return 0;
  entry->decoded_size = raw_size;
  return cursor.met_oddity ? 0 : Int32GetDatum((int32)cursor.characters_passed);
}

static Datum read_range(CachedValue* entry, Span span, bool multibyte) {
  const size_t raw_size = entry->header.raw_size;
  span.begin = Min(span.begin, raw_size);
  span.length = Min(span.length, raw_size - span.begin);
  if (!multibyte) {
    if (!cached_prepare_slice(entry, span.begin, span.length)) return 0;
    return PointerGetDatum(value_slice(entry->value, span.begin, span.length));
  }
  if (!cached_prepare_walk(entry, span.begin + span.length)) return 0;
  TextCursor cursor = {.value = entry->value};
  const text* result = text_cut(&cursor, span);
  entry->decoded_size = Max(entry->decoded_size, cursor.offset);
  return cursor.met_oddity ? 0 : PointerGetDatum(result);
}

static Datum read_end(CachedValue* entry, size_t count, bool multibyte) {
  const size_t raw_size = entry->header.raw_size;
  count = Min(count, raw_size);
  if (!multibyte) return read_range(entry, (Span){raw_size - count, count}, false);
  if (!cached_prepare_slice(entry, raw_size - count, count)) return 0;
  TextCursor cursor = {.value = entry->value};
  const text* result = text_take_last(&cursor, count);
  return cursor.met_oddity ? 0 : PointerGetDatum(result);
}

static Datum read_part(CachedValue* entry, ReadKind kind, FunctionCallInfo fcinfo, bool multibyte) {
  if (kind == TEXT_LENGTH) return read_length(entry);
  const int32 n = PG_GETARG_INT32(1);
  if (kind == TEXT_RIGHT) return read_end(entry, n, multibyte);
  if (kind == TEXT_LEFT) return read_range(entry, substr_span(1, n), multibyte);
  const Span rest = {Max(n, 1) - 1, SIZE_MAX};
  return read_range(entry, PG_NARGS() > 2 ? substr_span(n, PG_GETARG_INT32(2)) : rest, multibyte);
}

/* Whether the server's function decodes all of the value, and we know no better way. */
static bool needs_whole(ReadKind kind, FunctionCallInfo fcinfo, bool multibyte) {
  if (kind != TEXT_LEFT && kind != TEXT_RIGHT) return false;
  return PG_GETARG_INT32(1) < 0 ||
         (kind == TEXT_RIGHT && multibyte && GetDatabaseEncoding() != PG_UTF8);
}

/* Whether the server's function does no more work than we would, or raises an error. */
static bool is_best_left(ReadKind kind, FunctionCallInfo fcinfo, bool multibyte) {
  if (!is_cacheable(PG_GETARG_DATUM(0)) || (PG_NARGS() > 2 && PG_GETARG_INT32(2) < 0)) return true;
  if (multibyte || kind == TEXT_RIGHT) return false;
  return kind == TEXT_LENGTH || is_lz4(PG_GETARG_DATUM(0));
}

/* A query of one row never earns back what it takes to set up the cache. */
static bool is_first_short_prefix(Site* site, FunctionCallInfo fcinfo) {
  if (site->was_called) return false;
  site->was_called = true;
  const bool has_end = site->kind == TEXT_LEFT || PG_NARGS() > 2;
  return has_end && site->cache->entry_count == 0 &&
         (int64)PG_GETARG_INT32(1) + (PG_NARGS() > 2 ? PG_GETARG_INT32(2) : 0) <= SHORT_PREFIX;
}

Datum read_text(Site* site, FunctionCallInfo fcinfo) {
  const bool multibyte = site->kind != BYTEA_SUBSTR && is_multibyte();
  if (needs_whole(site->kind, fcinfo, multibyte)) return site_call_on_whole(site, fcinfo, 0, 1);
  if (is_best_left(site->kind, fcinfo, multibyte) || is_first_short_prefix(site, fcinfo)) {
    return site->original(fcinfo);
  }

  CachedValue* entry = cache_acquire(site->cache, &site->hints[0], PG_GETARG_DATUM(0), false);
  if (entry == NULL) return site->original(fcinfo);
  Datum result = entry->is_open ? read_part(entry, site->kind, fcinfo, multibyte) : 0;
  /* The server's decoder may find a size other than the header's, in a damaged value. */
  if (entry->value->header.raw_size != entry->header.raw_size) result = 0;
  cache_release(site->cache, entry);
  return result != 0 ? result : site->original(fcinfo);
}

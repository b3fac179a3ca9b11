#include "reads/haystack.h"

#include "pglz/libpglz_text.h"

enum {
  /* Each step costs a fetch, so they are few: the first is about a chunk's worth of output. */
  FIRST_STEP = 2048,
  STEP_GROWTH = 4,
  /* lz4 and plain chunks are so quick to read whole that a shorter value can't gain by steps. */
  MIN_STEPPED_SIZE = 32 * 1024,
  /* Bytes between two checks for a cancel request. */
  MAX_SEARCHED_AT_ONCE = 256 * 1024
};

static bool extend(Haystack* haystack, size_t size) {
  CachedValue* entry = haystack->whole.entry;
  if (!cached_prefix(entry, size, &haystack->known.data, &haystack->known.size)) return false;
  /* The server's decoder may find a size other than the header's. */
  return entry->value->header.raw_size == haystack->size;
}

Haystack haystack_open(CacheUser* user, CacheHint* hint, Datum datum) {
  if (!is_costly(datum) || !may_skip_checks() ||
      (!is_pglz(datum) && raw_size_of(datum) < MIN_STEPPED_SIZE)) {
    const Whole whole = whole_plain(user, hint, datum);
    const Bytes all = bytes_of(whole.datum);
    return (Haystack){.known = all, .size = all.size, .whole = whole};
  }
  CachedValue* entry = cache_acquire(user, hint, datum, false);
  Haystack haystack = {.size = entry->header.raw_size, .whole.entry = entry};
  haystack.is_damaged = !cached_prepare_search(entry) || !extend(&haystack, 0);
  return haystack;
}

void haystack_close(Haystack* haystack) {
  whole_release(&haystack->whole);
}

static void note_need(const Haystack* haystack, size_t size) {
  CachedValue* entry = haystack->whole.entry;
  if (entry != NULL) entry->needed_size = Max(entry->needed_size, size);
}

static bool decode_up_to(Haystack* haystack, size_t needed, size_t wanted) {
  if (!haystack->is_damaged && needed > haystack->known.size) {
    haystack->is_damaged = !extend(haystack, Min(Max(needed, wanted), haystack->size));
  }
  return !haystack->is_damaged;
}

bool haystack_reaches(Haystack* haystack, size_t size) {
  note_need(haystack, size);
  return size <= haystack->size && decode_up_to(haystack, size, size);
}

size_t haystack_find(Haystack* haystack, size_t from, size_t end, Bytes word, bool folds) {
  while (from + word.size <= end) {
    const size_t next_step = Max((size_t)FIRST_STEP, haystack->known.size * STEP_GROWTH);
    if (!decode_up_to(haystack, from + word.size, next_step)) break;
    const size_t stop = Min(Min(end, haystack->known.size), from + MAX_SEARCHED_AT_ONCE);
    const size_t at =
        libpglz_text_find(haystack->known.data + from, stop - from, word.data, word.size, folds);
    note_need(haystack, at != SIZE_MAX ? from + at + word.size : stop);
    if (at != SIZE_MAX) return from + at;
    from = stop - word.size + 1;
    CHECK_FOR_INTERRUPTS();
  }
  return SIZE_MAX;
}

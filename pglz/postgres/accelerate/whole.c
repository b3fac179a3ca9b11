#include "accelerate/whole.h"

Whole whole_if_quicker(CacheUser* user, CacheHint* hint, Datum datum) {
  Whole whole = {.datum = datum};
  /* The server decodes lz4 as fast as we can. */
  if (!is_costly(datum) || (user->reader_count <= 1 && is_lz4(datum)) || cache_is_crowded()) {
    return whole;
  }
  whole.entry = cache_acquire(user, hint, datum, false);
  if (cached_whole(whole.entry) != NULL) whole.datum = PointerGetDatum(whole.entry->whole);
  return whole;
}

Whole whole_plain(CacheUser* user, CacheHint* hint, Datum datum) {
  if (!is_toasted(datum)) return (Whole){.datum = datum};
  Whole whole = whole_if_quicker(user, hint, datum);
  if (whole.datum != datum) return whole;
  whole_release(&whole);
  return (Whole){.datum = PointerGetDatum(detoast_attr(header_of(datum))), .is_copy = true};
}

void whole_release(Whole* whole) {
  if (whole->entry != NULL) cache_release(whole->entry);
  if (whole->is_copy) pfree(header_of(whole->datum));
  *whole = (Whole){0};
}

/* All of a value, by whichever decoder is quicker for it. */
#ifndef PGLZ_ACCELERATE_WHOLE_H
#define PGLZ_ACCELERATE_WHOLE_H

#include "accelerate/cache.h"

typedef struct Whole {
  /* Valid until it is released. */
  Datum datum;
  /* What it lies in, if that is the cache, or a copy by the server. */
  CachedValue* entry;
  bool is_copy;
} Whole;

/* For the server's own code: the datum stays as it is if we gain nothing, or if it is damaged. */
Whole whole_if_quicker(CacheUser* user, CacheHint* hint, Datum datum);

/* A plain datum, whose header may be short. Damage raises the server's own error. */
Whole whole_plain(CacheUser* user, CacheHint* hint, Datum datum);

void whole_release(Whole* whole);

#endif

/* The values that the session has open, so that each is fetched and decoded once for a row. There
 * is one cache, so that pglz.cache_size bounds all cursors and nested queries together. */
#ifndef PGLZ_ACCELERATE_CACHE_H
#define PGLZ_ACCELERATE_CACHE_H

#include "accelerate/cached_value.h"

/* A query. It never sees another's values, whose pointers may since have been used again. */
typedef struct CacheUser {
  uint64 id;
  /* How many places in the query may read a stored value. */
  int reader_count;
  bool has_entries;
} CacheUser;

/* What a reader remembers of the value that it used last. Start with 0. */
typedef uint64 CacheHint;

CacheUser cache_new_user(void);

/* The entry of a cacheable datum, which is the caller's alone until it is released or an error
 * aborts its transaction. `goes_on` means that this is a later step of a read, not another read. */
CachedValue* cache_acquire(CacheUser* user, CacheHint* hint, Datum datum, bool goes_on);
void cache_release(CachedValue* entry);

/* The same, for one who has a varlena that may lie in the entry's whole value. Returns it, or a
 * copy, in memory that lasts as long as the current context. */
Datum cache_release_keeping(CachedValue* entry, Datum result);

/* Whether so many entries are held that one who has a choice should take no more. */
bool cache_is_crowded(void);

/* The entry that has the datum open, or null. It is only to be looked at. */
const CachedValue* cache_peek(const CacheUser* user, Datum datum);

/* For a query that has ended, or waits for its client. */
void cache_forget(CacheUser* user);

#endif

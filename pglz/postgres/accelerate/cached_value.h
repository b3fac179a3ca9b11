/* One value in the cache, and the choice of how much of it to decode. */
#ifndef PGLZ_ACCELERATE_CACHED_VALUE_H
#define PGLZ_ACCELERATE_CACHED_VALUE_H

#include "accelerate/datums.h"

#include <lib/ilist.h>

#include "accelerate/counters.h"
#include "accelerate/settings.h"
#include "pglz/libpglz_jsonb.h"

typedef struct CachedValue {
  /* Holds all of this. */
  MemoryContext memory;
  /* Unless its header is bad, it is open: on `servers_copy` if there is one, else on `stored`. */
  StoredValue* value;
  bool is_open;

  /* The datum: `key` if that isn't empty, and otherwise the holder's own. */
  struct varlena* stored;
  /* A copy of the datum, since the row that has it goes away. */
  char* key;
  size_t key_size;
  size_t key_capacity;
  libpglz_toast_header header;
  /* The value as a plain datum, once all of it is decoded. */
  struct varlena* whole;
  /* Set if `whole` came from the server's own decoder. */
  struct varlena* servers_copy;
  /* Absent until a jsonb look-up has read it. */
  libpglz_jsonb_node root;

  /* What the reads of this value were like, which is the best guess for the next one. */
  int read_count;
  size_t needed_size;
  /* The guesses: that it will be read again, how far, and whether that is nearly all of it. */
  bool expects_more_reads;
  size_t expected_size;
  bool expects_whole;

  /* For the counters: bytes decoded, and how many bytes and chunks they have been told of. */
  size_t decoded_size;
  size_t counted_size;
  size_t counted_chunks;

  /* These are the cache's. */
  dlist_node link;
  uint64 user;
  uint64 filled_at;
  SubTransactionId held_in;
  size_t memory_size;
} CachedValue;

/* Its memory is a child of the current context. */
CachedValue* cached_create(void);

bool cached_holds(const CachedValue* entry, Datum datum);
/* Nothing is read yet. `follows_own` tells whether the value before was of the same query. */
void cached_fill(CachedValue* entry, Datum datum, bool follows_own, bool has_several_readers);

/* Whether the cache has room for all of the value. */
bool cached_fits(const CachedValue* entry);

/* Whether `pointer` points into the whole value. */
bool cached_contains(const CachedValue* entry, Datum pointer);

/* The value as a plain datum. Null if it is damaged, for the server to say what it says of that. */
struct varlena* cached_whole(CachedValue* entry);

/* The same, but the server decodes what we refuse, and so raises its own error if it has one. */
struct varlena* cached_whole_or_raise(CachedValue* entry);

/* Decodes and keeps at least the first `wanted` bytes. False if they are damaged. */
bool cached_keep_prefix(CachedValue* entry, size_t wanted);

/* The same, and gives all that is decoded so far. */
bool cached_prefix(CachedValue* entry, size_t wanted, const char** bytes, size_t* size);

/* Gets `entry->value` ready for a read that walks from the start to about `end`. False if it is
 * damaged. */
bool cached_prepare_walk(CachedValue* entry, size_t end);

/* The same for a read of just these bytes, which may be sought. */
bool cached_prepare_slice(CachedValue* entry, size_t offset, size_t size);

/* The same for a read that doesn't know yet how far it will go, where the server reads all. */
bool cached_prepare_search(CachedValue* entry);

void cached_update_counters(CachedValue* entry);

#endif

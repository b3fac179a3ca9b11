/* One value in a query's cache, and the choice of how much of it to decode. */
#ifndef PGLZ_ACCELERATE_CACHED_VALUE_H
#define PGLZ_ACCELERATE_CACHED_VALUE_H

#include "value.h"

#include "accelerate/settings.h"
#include "pglz/libpglz_jsonb.h"

typedef struct CachedValue {
  /* Holds all of this. */
  MemoryContext memory;
  /* Unless its header is bad, it is open: on `servers_copy` if there is one, else on `stored`. */
  StoredValue* value;
  bool is_open;

  /* A copy of the datum, since the row that has it goes away. */
  struct varlena* stored;
  size_t stored_size;
  size_t stored_capacity;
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
  /* The guesses: that it will be read again, and that nearly all of it will be decoded. */
  bool expects_more_reads;
  bool expects_whole;

  /* For the counters: bytes decoded, and how many bytes and chunks they have been told of. */
  Counters* counters;
  size_t decoded_size;
  size_t counted_size;
  size_t counted_chunks;

  /* These are the cache's. */
  int holders;
  uint64 filled_at;
  uint64 used_at;
  size_t memory_size;
  Oid own_toast_table;
} CachedValue;

CachedValue* cached_create(MemoryContext parent, Counters* counters);
void cached_destroy(CachedValue* entry);

bool cached_holds(const CachedValue* entry, Datum datum);
/* Forgets the value before. Nothing is read yet. */
void cached_fill(CachedValue* entry, Datum datum, bool has_several_readers);

/* Whether the cache has room for all of the value. */
bool cached_fits(const CachedValue* entry);

/* The value as a plain datum. Null if it is damaged, for the server to say what it says of that. */
struct varlena* cached_whole(CachedValue* entry);

/* The same, but the server decodes what we refuse, and so raises its own error if it has one. */
struct varlena* cached_whole_or_raise(CachedValue* entry);

/* Gets `entry->value` ready for a read that walks from the start to about `end`. False if it is
 * damaged. */
bool cached_prepare_walk(CachedValue* entry, size_t end);

/* The same for a read of just these bytes, which may be sought. */
bool cached_prepare_slice(CachedValue* entry, size_t offset, size_t size);

/* The same for a jsonb look-up, which doesn't know yet how far it will go. */
bool cached_prepare_lookup(CachedValue* entry);

void cached_update_counters(CachedValue* entry);

#endif

/* Queries go row by row, so the value that a reader used last is done with by the time it asks for
 * another. Its entry is the one to fill again: each column then keeps to one set of buffers, which
 * stays in the CPU's cache. If another reader has filled that entry since, it may hold a value of
 * the current row, and the reader takes a new entry instead. */
#include "accelerate/cache.h"

#include <access/xact.h>
#include <utils/datum.h>
#include <utils/memutils.h>

enum {
  /* Enough for the large columns of a row, even of a join. There are more only while all are held.
   */
  USUAL_ENTRY_COUNT = 16,
  /* Buffers of this much are kept for the next query, which spares a short one their setting up. */
  MAX_SPARE_SIZE = 512 * 1024
};

/* The most recently used comes first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);
static size_t total_size;
/* Numbers users and fillings, from 1. */
static uint64 last_serial;

static CachedValue* entry_at(dlist_node* node) {
  return dlist_container(CachedValue, link, node);
}

static bool is_held(const CachedValue* entry) {
  return entry->held_in != InvalidSubTransactionId;
}

static void unlink_entry(CachedValue* entry) {
  dlist_delete(&entry->link);
  total_size -= entry->memory_size;
}

static void remove_entry(CachedValue* entry) {
  unlink_entry(entry);
  MemoryContextDelete(entry->memory);
}

/* Forgets the values of one user, or with 0 of all, and frees what isn't worth keeping spare. */
static void forget(uint64 user) {
  size_t room = Min((size_t)MAX_SPARE_SIZE, cache_limit());
  dlist_mutable_iter each;
  dlist_foreach_modify(each, &entries) {
    CachedValue* entry = entry_at(each.cur);
    if (is_held(entry) || (user != 0 && entry->user != user && entry->user != 0)) continue;
    entry->user = 0;
    if (entry->memory_size <= room) {
      room -= entry->memory_size;
    } else {
      remove_entry(entry);
    }
  }
}

/* An entry that is still held was in use when an error came, and may be in any state. */
static void clean_up_since(SubTransactionId first) {
  dlist_mutable_iter each;
  dlist_foreach_modify(each, &entries) {
    if (entry_at(each.cur)->held_in >= first) remove_entry(entry_at(each.cur));
  }
  forget(0);
}

static void on_transaction(XactEvent event, void* unused) {
  (void)unused;
  if (event == XACT_EVENT_ABORT) clean_up_since(TopSubTransactionId);
  if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_PREPARE) forget(0);
}

static void on_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
                              void* unused) {
  (void)parent;
  (void)unused;
  if (event == SUBXACT_EVENT_ABORT_SUB) clean_up_since(own);
}

static CachedValue* add_entry(void) {
  static MemoryContext memory;
  if (memory == NULL) {
    RegisterXactCallback(on_transaction, NULL);
    RegisterSubXactCallback(on_subtransaction, NULL);
    memory = AllocSetContextCreate(TopMemoryContext, "pglz cache", ALLOCSET_SMALL_SIZES);
  }
  CachedValue* entry = cached_create();
  MemoryContextSetParent(entry->memory, memory);
  dlist_push_head(&entries, &entry->link);
  return entry;
}

static CachedValue* find(const CacheUser* user, Datum datum) {
  dlist_iter each;
  dlist_foreach(each, &entries) {
    CachedValue* entry = entry_at(each.cur);
    if (entry->user == user->id && !is_held(entry) && cached_holds(entry, datum)) return entry;
  }
  return NULL;
}

static CachedValue* choose_for_filling(CacheHint hint) {
  CachedValue* spare = NULL;
  CachedValue* oldest = NULL;
  int count = 0;
  dlist_iter each;
  dlist_foreach(each, &entries) {
    CachedValue* entry = entry_at(each.cur);
    ++count;
    if (is_held(entry)) continue;
    if (entry->filled_at == hint) return entry;
    if (entry->user == 0 && spare == NULL) spare = entry;
    oldest = entry;
  }
  if (spare != NULL) return spare;
  return count >= USUAL_ENTRY_COUNT && oldest != NULL ? oldest : add_entry();
}

CacheUser cache_new_user(void) {
  return (CacheUser){.id = ++last_serial};
}

CachedValue* cache_acquire(CacheUser* user, CacheHint* hint, Datum datum, bool goes_on) {
  CachedValue* found = find(user, datum);
  CachedValue* entry = found != NULL ? found : choose_for_filling(*hint);
  entry->held_in = GetCurrentSubTransactionId();
  dlist_move_head(&entries, &entry->link);
  if (found == NULL) {
    const bool follows_own = entry->user == user->id || entry->filled_at == *hint;
    cached_fill(entry, datum, follows_own, user->reader_count > 1);
    entry->user = user->id;
    entry->filled_at = ++last_serial;
    user->has_entries = true;
  } else if (!goes_on) {
    ++entry->read_count;
    ++counters[CACHE_HITS];
  }
  *hint = entry->filled_at;
  return entry;
}

void cache_release(CachedValue* entry) {
  entry->held_in = InvalidSubTransactionId;
  cached_update_counters(entry);
  total_size -= entry->memory_size;
  entry->memory_size = MemoryContextMemAllocated(entry->memory, false);
  total_size += entry->memory_size;

  const size_t limit = cache_limit();
  /* One that is too large by itself must not push the others out first. */
  if (entry->memory_size > limit) remove_entry(entry);
  for (dlist_node* node = entries.head.prev; total_size > limit && node != &entries.head;) {
    CachedValue* oldest = entry_at(node);
    node = node->prev;
    if (!is_held(oldest)) remove_entry(oldest);
  }
}

Datum cache_release_keeping(CachedValue* entry, Datum result) {
  if (cached_contains(entry, result) && !cached_fits(entry)) {
    /* A copy would double the memory for a value that the cache is about to drop. */
    cached_update_counters(entry);
    unlink_entry(entry);
    MemoryContextSetParent(entry->memory, CurrentMemoryContext);
    return result;
  }
  if (cached_contains(entry, result)) result = datumCopy(result, false, -1);
  cache_release(entry);
  return result;
}

bool cache_is_crowded(void) {
  int held = 0;
  dlist_iter each;
  dlist_foreach(each, &entries) held += is_held(entry_at(each.cur));
  return held >= USUAL_ENTRY_COUNT;
}

const CachedValue* cache_peek(const CacheUser* user, Datum datum) {
  return user->has_entries && user->reader_count > 1 ? find(user, datum) : NULL;
}

void cache_forget(CacheUser* user) {
  if (!user->has_entries) return;
  counters_publish();
  forget(user->id);
  user->has_entries = false;
}

/* A chunk that the index doesn't lead to may still be in the TOAST table, and only a scan of all of
 * that can tell. So failed values wait until they fill maintenance_work_mem, and one scan notes
 * where their chunks lie. A value that has them all is then judged again, from those places. If it
 * is sound now, the index is to blame. The scan counts just the rows that REINDEX would take. */
#include "functions/chunk_search.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <access/table.h>
#include <catalog/pg_type.h>
#include <utils/array.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/heap_page.h"
#include "guard.h"
#include "verdict.h"

enum { CHUNK_ID, CHUNK_SEQ, CHUNK_DATA, CHUNK_COLUMNS };

typedef struct Wanted {
  Place place;
  Oid toast_table;
  char pointer[TOAST_POINTER_SIZE];
  /* What the read through the index gave. */
  const char* damage;
  /* A chunk too many, if there is one. */
  libpglz_status excess;
  size_t chunk_count;
  /* Invalid until found. */
  ItemPointerData chunks[FLEXIBLE_ARRAY_MEMBER];
} Wanted;

typedef struct Chunk {
  Oid value_id;
  size_t number;
  const char* data;
} Chunk;

static bool read_chunk(const HeapPage* page, OffsetNumber item, Chunk* chunk) {
  Datum fields[CHUNK_COLUMNS];
  bool nulls[CHUNK_COLUMNS];
  if (item > page->item_count || !page->visible[item]) return false;
  heap_page_fields(page, item, fields, nulls);
  if (nulls[CHUNK_ID] || nulls[CHUNK_SEQ] || nulls[CHUNK_DATA]) return false;
  *chunk = (Chunk){DatumGetObjectId(fields[CHUNK_ID]), (size_t)DatumGetInt32(fields[CHUNK_SEQ]),
                   DatumGetPointer(fields[CHUNK_DATA])};
  return !VARATT_IS_EXTERNAL(chunk->data) && !VARATT_IS_COMPRESSED(chunk->data);
}

/* The values that wait for one TOAST table, by their ids. */
typedef struct Sweep {
  const ListCell* wanted;
  int count;
  HeapPage* page;
  bool met_unreadable_page;
} Sweep;

static Wanted* wanted_at(const Sweep* sweep, int index) {
  return lfirst(&sweep->wanted[index]);
}

/* Damage can give several pointers the same id. */
static void note_chunk(const Sweep* sweep, const Chunk* chunk, OffsetNumber item) {
  int first = 0;
  for (int end = sweep->count; first < end;) {
    const int middle = first + (end - first) / 2;
    if (wanted_at(sweep, middle)->place.value_id < chunk->value_id) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  for (int i = first; i < sweep->count && wanted_at(sweep, i)->place.value_id == chunk->value_id;
       ++i) {
    Wanted* wanted = wanted_at(sweep, i);
    if (chunk->number >= wanted->chunk_count) {
      wanted->excess = LIBPGLZ_SURPLUS_CHUNK;
    } else if (ItemPointerIsValid(&wanted->chunks[chunk->number])) {
      wanted->excess = LIBPGLZ_REPEATED_CHUNK;
    } else {
      ItemPointerSet(&wanted->chunks[chunk->number], sweep->page->number, item);
    }
  }
}

/* Runs in a memory context that it may reset. */
static void find_chunks(Sweep* sweep) {
  BlockNumber count = 0;
  sweep->met_unreadable_page = heap_page_count(sweep->page, &count) != NULL;
  for (BlockNumber number = 0; number < count; ++number) {
    sweep->met_unreadable_page |= heap_page_read(sweep->page, number) != NULL;
    for (int item = FirstOffsetNumber; item <= sweep->page->item_count; ++item) {
      Chunk chunk;
      if (read_chunk(sweep->page, item, &chunk)) note_chunk(sweep, &chunk, item);
    }
    MemoryContextReset(CurrentMemoryContext);
  }
}

typedef struct Refetch {
  const Wanted* wanted;
  HeapPage* page;
  StoredValue* value;
  size_t first;
  size_t count;
  libpglz_toast_chunk_sink* sink;
} Refetch;

static void deliver_chunks(void* argument) {
  const Refetch* fetch = argument;
  for (size_t number = fetch->first; number < fetch->first + fetch->count; ++number) {
    ItemPointerData place = fetch->wanted->chunks[number];
    const BlockNumber block = ItemPointerGetBlockNumber(&place);
    if (block != fetch->page->number) heap_page_read(fetch->page, block);
    Chunk chunk;
    if (read_chunk(fetch->page, ItemPointerGetOffsetNumber(&place), &chunk) &&
        chunk.value_id == fetch->wanted->place.value_id) {
      libpglz_toast_deliver(fetch->sink, chunk.number, VARDATA_ANY(chunk.data),
                            VARSIZE_ANY_EXHDR(chunk.data));
    }
  }
}

static bool fetch_found_chunks(void* context, const libpglz_toast_header* pointer, size_t first,
                               size_t count, libpglz_toast_chunk_sink* sink) {
  (void)pointer;
  Refetch fetch = *(Refetch*)context;
  fetch.first = first;
  fetch.count = count;
  fetch.sink = sink;
  if (fetch.value->caught == NULL) fetch.value->caught = catch_error(deliver_chunks, &fetch);
  return fetch.value->caught == NULL;
}

static const char* damage_without_index(const Wanted* wanted, HeapPage* page) {
  if (wanted->excess != LIBPGLZ_OK) return libpglz_describe(wanted->excess);
  StoredValue* value = value_create();
  value_open(value, PointerGetDatum(wanted->pointer));
  Refetch fetch = {.wanted = wanted, .page = page, .value = value};
  const libpglz_source pointer = {.data = wanted->pointer, .size = sizeof wanted->pointer};
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER,
                                         .fetch = fetch_found_chunks,
                                         .context = &fetch,
                                         .chunk_size = TOAST_MAX_CHUNK_SIZE};
  value_ok(value, libpglz_toast_reader_open(value->reader, &pointer, &options));
  return judge_open_value(value, &wanted->place.column->rule).damage;
}

static void report(ReturnSetInfo* results, const Sweep* sweep, const Wanted* wanted) {
  Datum* missing = palloc(wanted->chunk_count * sizeof *missing);
  int missing_count = 0;
  for (size_t number = 0; number < wanted->chunk_count; ++number) {
    if (!ItemPointerIsValid(&wanted->chunks[number])) {
      missing[missing_count++] = Int32GetDatum((int32)number);
    }
  }
  const char* table = quoted_name(sweep->page->table);
  const char* aside = sweep->met_unreadable_page ? ", which has unreadable pages" : "";
  if (missing_count > 0) {
    const ArrayType* numbers =
        construct_array(missing, missing_count, INT4OID, sizeof(int32), true, TYPALIGN_INT);
    const char* detail = psprintf("%d of %zu chunks can't be found in %s%s", missing_count,
                                  wanted->chunk_count, table, aside);
    report_finding(results, &wanted->place, MISSING_CHUNKS, detail, PointerGetDatum(numbers));
    return;
  }
  const char* damage = damage_without_index(wanted, sweep->page);
  const char* detail =
      damage != NULL
          ? damage
          : psprintf("the value is intact in its TOAST table%s; REINDEX TABLE %s", aside, table);
  report_finding(results, &wanted->place, damage != NULL ? DAMAGED_VALUE : DAMAGED_INDEX, detail,
                 0);
}

static void search_table(const ChunkSearch* search, Sweep* sweep) {
  Relation table = table_open(wanted_at(sweep, 0)->toast_table, AccessShareLock);
  const bool searchable = is_heap(table) && RelationGetNumberOfAttributes(table) == CHUNK_COLUMNS;
  SnapshotData indexable = {0};
  InitNonVacuumableSnapshot(indexable, GlobalVisTestFor(table));
  sweep->page = heap_page_create(table, &indexable);
  MemoryContextSwitchTo(
      AllocSetContextCreate(search->memory, "pglz chunk search", ALLOCSET_DEFAULT_SIZES));
  if (searchable) find_chunks(sweep);
  for (int i = 0; i < sweep->count; ++i) {
    CHECK_FOR_INTERRUPTS();
    const Wanted* wanted = wanted_at(sweep, i);
    if (searchable) {
      report(search->results, sweep, wanted);
    } else {
      report_finding(search->results, &wanted->place, DAMAGED_VALUE, wanted->damage, 0);
    }
    MemoryContextReset(CurrentMemoryContext);
  }
  MemoryContextSwitchTo(search->memory);
  table_close(table, AccessShareLock);
}

static int by_table_and_id(const ListCell* left_cell, const ListCell* right_cell) {
  const Wanted* left = lfirst(left_cell);
  const Wanted* right = lfirst(right_cell);
  if (left->toast_table != right->toast_table)
    return left->toast_table < right->toast_table ? -1 : 1;
  return (left->place.value_id > right->place.value_id) -
         (left->place.value_id < right->place.value_id);
}

ChunkSearch chunk_search_create(ReturnSetInfo* results) {
  return (ChunkSearch){.results = results,
                       .memory = AllocSetContextCreate(CurrentMemoryContext, "pglz failed values",
                                                       ALLOCSET_DEFAULT_SIZES)};
}

void chunk_search_flush(ChunkSearch* search) {
  MemoryContext callers = MemoryContextSwitchTo(search->memory);
  list_sort(search->waiting, by_table_and_id);
  for (int done = 0; done < list_length(search->waiting);) {
    Sweep sweep = {.wanted = list_nth_cell(search->waiting, done), .count = 1};
    while (done + sweep.count < list_length(search->waiting) &&
           wanted_at(&sweep, sweep.count)->toast_table == wanted_at(&sweep, 0)->toast_table) {
      ++sweep.count;
    }
    search_table(search, &sweep);
    done += sweep.count;
  }
  MemoryContextSwitchTo(callers);
  MemoryContextReset(search->memory);
  search->waiting = NIL;
}

void chunk_search_add(ChunkSearch* search, const Place* place, const StoredValue* value,
                      const char* damage) {
  MemoryContext callers = MemoryContextSwitchTo(search->memory);
  const size_t count = chunk_count(&value->header);
  Wanted* wanted = palloc0(sizeof *wanted + count * sizeof wanted->chunks[0]);
  wanted->place = *place;
  wanted->toast_table = value->header.table_id;
  memcpy(wanted->pointer, value->datum, sizeof wanted->pointer);
  wanted->damage = pstrdup(damage);
  wanted->chunk_count = count;
  search->waiting = lappend(search->waiting, wanted);
  MemoryContextSwitchTo(callers);
  if (MemoryContextMemAllocated(search->memory, false) / 1024 >= (size_t)maintenance_work_mem) {
    chunk_search_flush(search);
  }
}

/* A chunk that the index doesn't lead to may still be in the TOAST table, and only a scan of all of
 * that can tell. So failed values wait until they fill maintenance_work_mem, and one scan notes
 * where their chunks lie. A value that has them all is then judged again, from those places. If it
 * is sound now, the index is to blame. The scan counts just the rows that REINDEX would take. */
#include "functions/chunk_search.h"

#include <access/detoast.h>
#include <access/table.h>
#include <catalog/pg_type.h>
#include <utils/array.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/chunk_map.h"
#include "functions/field.h"

typedef struct Wanted {
  Place place;
  Oid toast_table;
  char pointer[TOAST_POINTER_SIZE];
  const char* damage;
} Wanted;

/* The values that wait for one TOAST table, by their ids. */
typedef struct Sweep {
  const ListCell* wanted;
  int count;
  ChunkMap map;
  /* Of the file, or of its first page that can't be read. */
  const char* read_fault;
} Sweep;

static Wanted* wanted_at(const Sweep* sweep, int index) {
  return lfirst(&sweep->wanted[index]);
}

static int by_table_and_id(const ListCell* left_cell, const ListCell* right_cell) {
  const Wanted* left = lfirst(left_cell);
  const Wanted* right = lfirst(right_cell);
  if (left->toast_table != right->toast_table)
    return left->toast_table < right->toast_table ? -1 : 1;
  return (left->place.value_id > right->place.value_id) -
         (left->place.value_id < right->place.value_id);
}

static int id_against_wanted(const void* id, const void* cell) {
  const uint64 wanted = ((const Wanted*)lfirst((const ListCell*)cell))->place.value_id;
  return (*(const Oid*)id > wanted) - (*(const Oid*)id < wanted);
}

static void note_fault(Sweep* sweep, const char* fault) {
  if (fault == NULL || sweep->read_fault != NULL) return;
  sweep->read_fault = MemoryContextStrdup(GetMemoryChunkContext(sweep->map.page), fault);
}

/* Runs in a memory context that it may reset. */
static void find_chunks(Sweep* sweep) {
  HeapPage* page = sweep->map.page;
  BlockNumber count = 0;
  note_fault(sweep, heap_page_count(page->table, &count));
  for (BlockNumber number = 0; number < count; ++number) {
    note_fault(sweep, heap_page_read(page, number));
    for (int item = FirstOffsetNumber; item <= page->item_count; ++item) {
      ChunkPlace chunk;
      if (read_chunk(page, item, &chunk, NULL) && !chunk.is_dead &&
          bsearch(&chunk.value_id, sweep->wanted, sweep->count, sizeof(ListCell),
                  id_against_wanted) != NULL) {
        chunk_map_add(&sweep->map, chunk);
      }
    }
    MemoryContextReset(CurrentMemoryContext);
  }
  chunk_map_finish(&sweep->map);
}

static int list_missing_chunks(const ChunkMap* map, Datum* missing) {
  StoredValue* value = map->value;
  int count = 0;
  for (size_t next = 0; next < chunk_count(&value->header);) {
    const libpglz_result fault =
        libpglz_chunk_set_find_fault(map->set, value->header.stored_size, next);
    if (value_ok(value, fault)) break;
    if (fault.status == LIBPGLZ_MISSING_CHUNK) missing[count++] = Int32GetDatum(fault.position);
    next = fault.position + 1;
  }
  return count;
}

static void report(Findings* findings, Sweep* sweep, const Wanted* wanted) {
  StoredValue* value = value_create();
  value_open(value, PointerGetDatum(wanted->pointer));
  chunk_map_attach(&sweep->map, value, true);
  const size_t count = chunk_count(&value->header);
  Datum* missing = palloc(count * sizeof *missing);
  const int missing_count = list_missing_chunks(&sweep->map, missing);
  const char* table = quoted_name(sweep->map.page->table);
  if (missing_count > 0) {
    const ArrayType* numbers =
        construct_array(missing, missing_count, INT4OID, sizeof(int32), true, TYPALIGN_INT);
    const char* detail =
        psprintf("%d of %zu chunks can't be found in %s%s", missing_count, count, table,
                 sweep->read_fault ? psprintf(": %s", sweep->read_fault) : "");
    report_finding(findings, &wanted->place, MISSING_CHUNKS, detail, PointerGetDatum(numbers));
    return;
  }
  const Verdict verdict = judge_open_field(value, wanted->place.column);
  if (verdict.damage != NULL) report_verdict(findings, &wanted->place, &verdict);
  if (wanted->damage == NULL || is_damaged(&verdict)) return;
  report_finding(findings, &wanted->place, DAMAGED_INDEX,
                 psprintf("the value is intact in its TOAST table; REINDEX TABLE %s", table), 0);
}

static void search_table(const ChunkSearch* search, Sweep* sweep) {
  Relation table = table_open(wanted_at(sweep, 0)->toast_table, AccessShareLock);
  const bool searchable = has_plain_chunks(table);
  SnapshotData indexable = {0};
  InitNonVacuumableSnapshot(indexable, GlobalVisTestFor(table));
  sweep->map.page = heap_page_create(table, &indexable);
  MemoryContextSwitchTo(
      AllocSetContextCreate(search->memory, "pglz chunk search", ALLOCSET_DEFAULT_SIZES));
  if (searchable) find_chunks(sweep);
  for (int i = 0; i < sweep->count; ++i) {
    CHECK_FOR_INTERRUPTS();
    const Wanted* wanted = wanted_at(sweep, i);
    if (searchable) {
      report(search->findings, sweep, wanted);
    } else if (wanted->damage != NULL) {
      report_finding(search->findings, &wanted->place, DAMAGED_VALUE, wanted->damage, 0);
    }
    MemoryContextReset(CurrentMemoryContext);
  }
  MemoryContextSwitchTo(search->memory);
  table_close(table, AccessShareLock);
}

ChunkSearch chunk_search_create(Findings* findings) {
  return (ChunkSearch){.findings = findings,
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
  search->chunk_count = 0;
}

void chunk_search_add(ChunkSearch* search, const Place* place, const StoredValue* value,
                      const char* damage) {
  MemoryContext callers = MemoryContextSwitchTo(search->memory);
  Wanted* wanted = palloc(sizeof *wanted);
  *wanted = (Wanted){.place = *place,
                     .toast_table = value->header.table_id,
                     .damage = damage != NULL ? pstrdup(damage) : NULL};
  memcpy(wanted->pointer, value->datum, sizeof wanted->pointer);
  search->waiting = lappend(search->waiting, wanted);
  search->chunk_count += chunk_count(&value->header);
  MemoryContextSwitchTo(callers);
  const size_t needed =
      MemoryContextMemAllocated(search->memory, false) + search->chunk_count * sizeof(ChunkPlace);
  if (needed / 1024 >= (size_t)maintenance_work_mem) chunk_search_flush(search);
}

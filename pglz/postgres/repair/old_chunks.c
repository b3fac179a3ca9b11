#include "repair/old_chunks.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <utils/memutils.h>

#include "functions/field.h"
#include "functions/toast_index.h"
#include "repair/survey.h"

static void scan_page(SavedTable* saved, ChunkMap* map, BlockNumber number) {
  HeapPage* page = map->page;
  const char* fault = heap_page_read(page, number);
  if (fault != NULL && page->item_count == 0) {
    require_garbage_page(page->table, number, fault);
    return;
  }
  for (int item = FirstOffsetNumber; item <= page->item_count; ++item) {
    ChunkPlace chunk;
    if (read_chunk(page, item, &chunk, NULL)) {
      chunk_map_add(map, chunk);
    } else if (page->states[item] != NO_ROW) {
      fault = "the page has a row that is no chunk";
    }
  }
  if (fault != NULL) save_page(saved, page->table, number, page->copy.data, fault);
}

OldChunks old_chunks_scan(SavedTable* saved, Relation toast_table, Snapshot snapshot) {
  OldChunks chunks = {0};
  if (toast_table == NULL) return chunks;
  save_bad_pages(saved, toast_table);
  chunks.may_use_index = toast_index_hazard(RelationGetRelid(toast_table)) == NULL;
  chunks.map.page = heap_page_create(toast_table, snapshot);
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz old chunks", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  const BlockNumber count = RelationGetNumberOfBlocks(toast_table);
  for (BlockNumber number = 0; number < count; ++number) {
    scan_page(saved, &chunks.map, number);
    MemoryContextReset(memory);
  }
  MemoryContextSwitchTo(callers);
  chunk_map_finish(&chunks.map);
  chunks.settled = palloc_extended(chunks.map.count, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
  return chunks;
}

/* The server's way comes first: the index can tell which of two chunks with one number is meant. */
Verdict old_chunks_judge(OldChunks* chunks, StoredValue* value, Datum* datum,
                         const Column* column) {
  if (!is_in_chunks(*datum, column) || !value_open(value, *datum)) {
    return judge_field(value, *datum, column);
  }
  const HeapPage* page = chunks->map.page;
  if (page == NULL) return (Verdict){.damage = "it is a pointer, but there is no TOAST table"};
  if (chunks->may_use_index && value->header.table_id == RelationGetRelid(page->table)) {
    const Verdict verdict = judge_field(value, *datum, column);
    if (!is_damaged(&verdict)) return verdict;
  }
  value->read_error = NULL;
  libpglz_toast_reader_refuse_repeats(value->reader, false);
  chunk_map_attach(&chunks->map, value, false);
  const Verdict verdict = judge_open_field(value, column);
  if (is_damaged(&verdict)) return verdict;
  const void* plain = NULL;
  if (!value_ok(value, libpglz_toast_reader_detoast(value->reader, &plain))) value_raise(value);
  *datum = PointerGetDatum(plain);
  return verdict;
}

/* A stray chunk that bears the value's id leaves them all unsettled. */
void old_chunks_settle(OldChunks* chunks, Datum datum) {
  const char* stored = DatumGetPointer(datum);
  libpglz_toast_header header;
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER};
  if (!VARATT_IS_EXTERNAL(stored) ||
      libpglz_toast_inspect(stored, TOAST_POINTER_SIZE, &header, &options).status != LIBPGLZ_OK) {
    return;
  }
  const ChunkMap* map = &chunks->map;
  const size_t first = chunk_map_find(map, header.value_id);
  size_t end = first;
  size_t live = 0;
  for (; end < map->count && map->chunks[end].value_id == header.value_id; ++end) {
    live += !map->chunks[end].is_dead;
  }
  if (live == chunk_count(&header) && end > first)
    memset(&chunks->settled[first], true, end - first);
}

void old_chunks_save_rest(SavedTable* saved, const OldChunks* chunks) {
  const ChunkMap* map = &chunks->map;
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz old chunk", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  for (size_t i = 0; i < map->count; ++i) {
    const ChunkPlace* chunk = &map->chunks[i];
    if (chunks->settled[i] || chunk->is_dead) continue;
    CHECK_FOR_INTERRUPTS();
    const Place place = {.has_ctid = true, .ctid = chunk->ctid, .value_id = chunk->value_id};
    save_item(saved, (SavedItem){.source = map->page->table,
                                 .place = place,
                                 .action = "saved chunk",
                                 .value.bytes = as_bytea(chunk_map_bytes(map, chunk), chunk->size),
                                 .piece = (int32)chunk->number});
    MemoryContextReset(memory);
  }
  MemoryContextSwitchTo(callers);
}

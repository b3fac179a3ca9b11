#include "functions/chunk_map.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <utils/memutils.h>

#include "guard.h"

enum { CHUNK_ID, CHUNK_SEQ, CHUNK_DATA, CHUNK_COLUMNS };
enum { FIRST_CAPACITY = 64 };

bool has_plain_chunks(Relation toast_table) {
  return is_heap(toast_table) && RelationGetNumberOfAttributes(toast_table) == CHUNK_COLUMNS;
}

bool read_chunk(const HeapPage* page, OffsetNumber item, ChunkPlace* chunk, const char** bytes) {
  if (item > page->item_count) return false;
  const RowState state = page->states[item];
  if (state == NO_ROW || state == ROW_DAMAGED) return false;
  Datum fields[CHUNK_COLUMNS];
  bool nulls[CHUNK_COLUMNS];
  heap_page_fields(page, item, fields, nulls);
  if (nulls[CHUNK_ID] || nulls[CHUNK_SEQ] || nulls[CHUNK_DATA] || is_toasted(fields[CHUNK_DATA])) {
    return false;
  }
  const char* data = DatumGetPointer(fields[CHUNK_DATA]);
  *chunk = (ChunkPlace){.value_id = DatumGetObjectId(fields[CHUNK_ID]),
                        .number = DatumGetUInt32(fields[CHUNK_SEQ]),
                        .size = VARSIZE_ANY_EXHDR(data),
                        .is_dead = state == ROW_HIDDEN};
  ItemPointerSet(&chunk->ctid, page->number, item);
  if (bytes != NULL) *bytes = VARDATA_ANY(data);
  return true;
}

void chunk_map_add(ChunkMap* map, ChunkPlace chunk) {
  if (map->count == map->capacity) {
    map->capacity = Max(2 * map->capacity, FIRST_CAPACITY);
    const size_t size = map->capacity * sizeof chunk;
    map->chunks = map->chunks != NULL ? repalloc_huge(map->chunks, size)
                                      : MemoryContextAlloc(GetMemoryChunkContext(map->page), size);
  }
  map->chunks[map->count++] = chunk;
}

static int by_id_and_number(const void* left_chunk, const void* right_chunk) {
  const ChunkPlace* left = left_chunk;
  const ChunkPlace* right = right_chunk;
  if (left->value_id != right->value_id) return left->value_id < right->value_id ? -1 : 1;
  if (left->number != right->number) return left->number < right->number ? -1 : 1;
  return left->is_dead - right->is_dead;
}

void chunk_map_finish(ChunkMap* map) {
  if (map->count > 0) qsort(map->chunks, map->count, sizeof *map->chunks, by_id_and_number);
  /* From here on, pages are read only for chunks whose status is settled. */
  map->page->snapshot = NULL;
}

size_t chunk_map_find(const ChunkMap* map, Oid value_id) {
  size_t first = 0;
  for (size_t end = map->count; first < end;) {
    const size_t middle = first + (end - first) / 2;
    if (map->chunks[middle].value_id < value_id) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

const char* chunk_map_bytes(const ChunkMap* map, const ChunkPlace* chunk) {
  ItemPointerData ctid = chunk->ctid;
  const BlockNumber number = ItemPointerGetBlockNumber(&ctid);
  if (number != map->page->number) heap_page_read(map->page, number);
  ChunkPlace found;
  const char* bytes = NULL;
  if (!read_chunk(map->page, ItemPointerGetOffsetNumber(&ctid), &found, &bytes) ||
      found.value_id != chunk->value_id || found.size != chunk->size) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("page %u of \"%s\" changed while it was read", number,
                   RelationGetRelationName(map->page->table)));
  }
  return bytes;
}

typedef struct Load {
  const ChunkMap* map;
  size_t index;
  const char* bytes;
} Load;

static void run_load(void* argument) {
  Load* load = argument;
  load->bytes = chunk_map_bytes(load->map, &load->map->chunks[load->index]);
}

static const void* load_chunk(void* context, uint64_t place, size_t size) {
  (void)size;
  Load load = {context, place, NULL};
  StoredValue* value = load.map->value;
  if (value->caught == NULL) value->caught = catch_error(run_load, &load);
  return load.bytes;
}

void chunk_map_attach(ChunkMap* map, StoredValue* value, bool with_surplus) {
  map->value = value;
  value_ok(value, libpglz_chunk_set_create(allocate_in, release_in, value->memory, &map->set));
  libpglz_chunk_set_reset(map->set, TOAST_MAX_CHUNK_SIZE, load_chunk, map);
  const Oid id = value->header.value_id;
  const ChunkPlace* last = NULL;
  for (size_t i = chunk_map_find(map, id); i < map->count && map->chunks[i].value_id == id; ++i) {
    const ChunkPlace* chunk = &map->chunks[i];
    if (!with_surplus && chunk->number >= chunk_count(&value->header)) break;
    if (chunk->is_dead && last != NULL && last->number == chunk->number && !last->is_dead) continue;
    value_ok(value, libpglz_chunk_set_add_at(map->set, chunk->number, chunk->size, i));
    last = chunk;
  }
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER};
  value_ok(value, libpglz_chunk_set_open(map->set, value->reader, value->datum, TOAST_POINTER_SIZE,
                                         &options));
}

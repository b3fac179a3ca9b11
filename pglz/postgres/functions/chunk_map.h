/* Where values have their chunks, from a scan of the TOAST table that needs no index. */
#ifndef PGLZ_POSTGRES_CHUNK_MAP_H
#define PGLZ_POSTGRES_CHUNK_MAP_H

#include "functions/heap_page.h"
#include "pglz/libpglz_recover.h"
#include "value.h"

typedef struct ChunkPlace {
  Oid value_id;
  uint32 number;
  ItemPointerData ctid;
  uint16 size : 15;
  /* The snapshot doesn't see it. The server reads such a chunk while the index leads to it. */
  uint16 is_dead : 1;
} ChunkPlace;

/* Set `page`, and leave the rest zero. */
typedef struct ChunkMap {
  HeapPage* page;
  /* Sorted by id and number, and the live ones first. */
  ChunkPlace* chunks;
  size_t count;
  size_t capacity;
  /* Those of the open value. */
  libpglz_chunk_set* set;
  StoredValue* value;
} ChunkMap;

/* Whether the table has the pages and columns that are read here. */
bool has_plain_chunks(Relation toast_table);

/* False unless the item of the page that was last read is a chunk. */
bool read_chunk(const HeapPage* page, OffsetNumber item, ChunkPlace* chunk, const char** bytes);

/* Add all chunks, and then finish. They are kept in the memory context that holds the page. */
void chunk_map_add(ChunkMap* map, ChunkPlace chunk);
void chunk_map_finish(ChunkMap* map);

/* The first chunk with this id or a greater one, or `count`. */
size_t chunk_map_find(const ChunkMap* map, Oid value_id);

/* Makes an open external value read its chunks from the map. A dead chunk serves only where no live
 * one has its number. Chunks beyond the value's end are left out unless `with_surplus`. */
void chunk_map_attach(ChunkMap* map, StoredValue* value, bool with_surplus);

/* Raises an error if the chunk can no longer be read. The bytes last until the next read. */
const char* chunk_map_bytes(const ChunkMap* map, const ChunkPlace* chunk);

#endif

/* Tells a damaged TOAST index from lost data, for values that failed to be read through it. */
#ifndef PGLZ_POSTGRES_CHUNK_SEARCH_H
#define PGLZ_POSTGRES_CHUNK_SEARCH_H

#include "functions/findings.h"

typedef struct ChunkSearch {
  ReturnSetInfo* results;
  /* Holds the waiting values. */
  MemoryContext memory;
  List* waiting;
} ChunkSearch;

ChunkSearch chunk_search_create(ReturnSetInfo* results);

/* Takes the open value, whose header is sound and which failed with `damage`. It is reported by
 * this call or a later one, so its column must stay alive until chunk_search_flush(). */
void chunk_search_add(ChunkSearch* search, const Place* place, const StoredValue* value,
                      const char* damage);

void chunk_search_flush(ChunkSearch* search);

#endif

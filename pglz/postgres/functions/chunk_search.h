/* Tells a damaged TOAST index from lost data, for values that can't be read through it. */
#ifndef PGLZ_POSTGRES_CHUNK_SEARCH_H
#define PGLZ_POSTGRES_CHUNK_SEARCH_H

#include "functions/findings.h"

typedef struct ChunkSearch {
  Findings* findings;
  /* Holds the waiting values. */
  MemoryContext memory;
  List* waiting;
  size_t chunk_count;
} ChunkSearch;

ChunkSearch chunk_search_create(Findings* findings);

/* Takes the open value, whose header is sound. `damage` is what the read through the index gave, or
 * null if that index is reported already and wasn't tried. The value is judged by this call or a
 * later one, so its column must stay alive until chunk_search_flush(). */
void chunk_search_add(ChunkSearch* search, const Place* place, const StoredValue* value,
                      const char* damage);

void chunk_search_flush(ChunkSearch* search);

#endif

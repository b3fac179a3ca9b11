/* The TOAST table of a table that is being rebuilt. It goes away with the old files, so each live
 * chunk must either be copied with its value or be saved. */
#ifndef PGLZ_POSTGRES_OLD_CHUNKS_H
#define PGLZ_POSTGRES_OLD_CHUNKS_H

#include "functions/chunk_map.h"
#include "repair/saved.h"

typedef struct OldChunks {
  /* Its page is null if the table has no TOAST table. */
  ChunkMap map;
  /* For each chunk of the map, whether its value needs no saving. */
  bool* settled;
  bool may_use_index;
} OldChunks;

/* Scans the TOAST table, which may be null, and saves its bad pages. */
OldChunks old_chunks_scan(SavedTable* saved, Relation toast_table, Snapshot snapshot);

/* Opens and judges a field. If it is sound, but the server couldn't read it, `*datum` becomes the
 * plain value. */
Verdict old_chunks_judge(OldChunks* chunks, StoredValue* value, Datum* datum, const Column* column);

/* Notes that the field's chunks, if it has any, need no saving. */
void old_chunks_settle(OldChunks* chunks, Datum datum);

void old_chunks_save_rest(SavedTable* saved, const OldChunks* chunks);

#endif

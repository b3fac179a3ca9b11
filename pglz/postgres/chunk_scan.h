/* Finds a value's chunks in its TOAST table, and hands them to the library. */
#ifndef PGLZ_POSTGRES_CHUNK_SCAN_H
#define PGLZ_POSTGRES_CHUNK_SCAN_H

#include "compat.h"

#include <access/genam.h>

#include "pglz/libpglz_toast.h"

/* All zeros is a closed scan. It stays open from one fetch to the next, which saves most of the
 * cost of a short one, but holds no buffer in between. An error releases what it has open, and it
 * must then be zeroed or dropped. */
typedef struct ChunkScan {
  Relation table;
  Relation index;
  SysScanDesc scan;
  SnapshotData snapshot;
} ChunkScan;

/* Delivers chunks [first, first + count), and any that lie beyond the value if these reach its end.
 * Returns the number of rows that it read. What it opens is allocated in `memory`. */
size_t chunk_scan_fetch(ChunkScan* scan, MemoryContext memory, const libpglz_toast_header* pointer,
                        size_t first, size_t count, libpglz_toast_chunk_sink* sink);

void chunk_scan_close(ChunkScan* scan);

/* How many chunks a value has: none unless it is external. */
size_t chunk_count(const libpglz_toast_header* header);

/* Whether the pointer's table exists, and is a TOAST table. */
bool has_toast_table(const libpglz_toast_header* pointer);

#endif

/* Finds a value's chunks in its TOAST table, and hands them to the library. */
#ifndef PGLZ_POSTGRES_CHUNK_SCAN_H
#define PGLZ_POSTGRES_CHUNK_SCAN_H

#include "compat.h"

#include "pglz/libpglz_toast.h"

/* Delivers chunks [first, first + count), and any that lie beyond the value if these reach its end.
 * Returns the number of rows that it read. The pointer's table must be a TOAST table.
 *
 * Like the server, it holds its locks and pins only during the call. Anything that it kept would
 * stand in the way of VACUUM, REINDEX and a standby's replay while the query waits. */
size_t fetch_chunk_run(const libpglz_toast_header* pointer, size_t first, size_t count,
                       libpglz_toast_chunk_sink* sink);

/* The first stored bytes, as the server fetches them and with its errors. */
struct varlena* fetch_stored_start(const libpglz_toast_header* pointer, size_t size);

size_t chunk_count_for(size_t stored_size);

/* How many chunks a value has: none unless it is external. */
size_t chunk_count(const libpglz_toast_header* header);

/* Whether the pointer's table exists, and is a TOAST table. */
bool has_toast_table(const libpglz_toast_header* pointer);

#endif

#include "chunk_scan.h"

#include <access/heaptoast.h>
#include <access/relscan.h>
#include <access/table.h>
#include <access/tableam.h>
#include <miscadmin.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>

/* The columns of a TOAST table. Its index has the first two. */
enum { CHUNK_ID = 1, CHUNK_SEQ = 2, CHUNK_DATA = 3 };

size_t chunk_count(const libpglz_toast_header* header) {
  if (header->form != LIBPGLZ_FORM_EXTERNAL) return 0;
  return (header->stored_size + TOAST_MAX_CHUNK_SIZE - 1) / TOAST_MAX_CHUNK_SIZE;
}

bool has_toast_table(const libpglz_toast_header* pointer) {
  return get_rel_relkind(pointer->table_id) == RELKIND_TOASTVALUE;
}

void chunk_scan_close(ChunkScan* scan) {
  if (scan->table == NULL) return;
  if (scan->scan != NULL) systable_endscan_ordered(scan->scan);
  if (scan->index != NULL) index_close(scan->index, AccessShareLock);
  table_close(scan->table, AccessShareLock);
  *scan = (ChunkScan){0};
}

/* Another access method cuts its chunks in its own way, so its bytes are cut again. */
static size_t fetch_through_method(Relation table, const libpglz_toast_header* pointer,
                                   size_t first, size_t count, libpglz_toast_chunk_sink* sink) {
  const size_t offset = first * TOAST_MAX_CHUNK_SIZE;
  const size_t size = Min(count * TOAST_MAX_CHUNK_SIZE, pointer->stored_size - offset);
  struct varlena* bytes = palloc(VARHDRSZ + size);
  SET_VARSIZE(bytes, VARHDRSZ + size);
  table_relation_fetch_toast_slice(table, pointer->value_id, (int32)pointer->stored_size,
                                   (int32)offset, (int32)size, bytes);
  for (size_t at = 0; at < size; at += TOAST_MAX_CHUNK_SIZE) {
    libpglz_toast_deliver(sink, first++, VARDATA(bytes) + at, Min(TOAST_MAX_CHUNK_SIZE, size - at));
  }
  pfree(bytes);
  return count;
}

static void start_scan(ChunkScan* scan, Oid value_id, int32 lowest, int32 highest) {
  ScanKeyData keys[3];
  ScanKeyInit(&keys[0], CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value_id));
  ScanKeyInit(&keys[1], CHUNK_SEQ, BTGreaterEqualStrategyNumber, F_INT4GE, Int32GetDatum(lowest));
  ScanKeyInit(&keys[2], CHUNK_SEQ, BTLessEqualStrategyNumber, F_INT4LE, Int32GetDatum(highest));
  if (scan->scan != NULL) {
    index_rescan(scan->scan->iscan, keys, lengthof(keys), NULL, 0);
    return;
  }
  const Oid index = toast_get_valid_index(RelationGetRelid(scan->table), AccessShareLock);
  scan->index = index_open(index, AccessShareLock);
  scan->scan = systable_beginscan_ordered(
      scan->table, scan->index, compat_toast_snapshot(&scan->snapshot), lengthof(keys), keys);
}

/* Returns false to stop. The server takes chunks only in order, so one that comes out of turn is
 * left out, and what was due counts as missing. */
static bool deliver_row(HeapTuple row, TupleDesc columns, const libpglz_toast_header* pointer,
                        size_t* due, libpglz_toast_chunk_sink* sink) {
  Datum fields[CHUNK_DATA];
  bool nulls[CHUNK_DATA];
  heap_deform_tuple(row, columns, fields, nulls);
  if (nulls[CHUNK_ID - 1] || nulls[CHUNK_SEQ - 1] ||
      DatumGetObjectId(fields[CHUNK_ID - 1]) != pointer->value_id) {
    return false;
  }
  const size_t number = (size_t)DatumGetInt32(fields[CHUNK_SEQ - 1]);
  if (number == *due) {
    ++*due;
  } else if (number + 1 != *due && number < chunk_count(pointer)) {
    return false;
  }

  /* What can't be a chunk is passed on as an empty one, which no value has. */
  const char* data = DatumGetPointer(fields[CHUNK_DATA - 1]);
  if (nulls[CHUNK_DATA - 1] || VARATT_IS_EXTERNAL(data) || VARATT_IS_COMPRESSED(data)) {
    return libpglz_toast_deliver(sink, number, NULL, 0);
  }
  return libpglz_toast_deliver(sink, number, VARDATA_ANY(data), VARSIZE_ANY_EXHDR(data));
}

size_t chunk_scan_fetch(ChunkScan* scan, MemoryContext memory, const libpglz_toast_header* pointer,
                        size_t first, size_t count, libpglz_toast_chunk_sink* sink) {
  if (scan->table == NULL || RelationGetRelid(scan->table) != pointer->table_id) {
    chunk_scan_close(scan);
    if (!has_toast_table(pointer)) return 0;
    scan->table = table_open(pointer->table_id, AccessShareLock);
  }
  if (scan->table->rd_tableam != GetHeapamTableAmRoutine()) {
    return fetch_through_method(scan->table, pointer, first, count, sink);
  }

  MemoryContext callers = MemoryContextSwitchTo(memory);
  const size_t end = first + count;
  start_scan(scan, pointer->value_id, first == 0 ? PG_INT32_MIN : (int32)first,
             end == chunk_count(pointer) ? PG_INT32_MAX : (int32)end - 1);
  size_t rows = 0;
  for (size_t due = first;; ++rows) {
    CHECK_FOR_INTERRUPTS();
    HeapTuple row = systable_getnext_ordered(scan->scan, ForwardScanDirection);
    if (row == NULL) break;
    if (!deliver_row(row, RelationGetDescr(scan->table), pointer, &due, sink)) {
      chunk_scan_close(scan); /* Only a scan that has run out lets go of its buffers. */
      break;
    }
  }
  MemoryContextSwitchTo(callers);
  return rows;
}

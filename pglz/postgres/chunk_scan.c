#include "chunk_scan.h"

#include <access/genam.h>
#include <access/heaptoast.h>
#include <access/table.h>
#include <access/tableam.h>
#include <miscadmin.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>

/* The columns of a TOAST table. Its index has the first two. */
enum { CHUNK_ID = 1, CHUNK_SEQ = 2, CHUNK_DATA = 3 };

size_t chunk_count_for(size_t stored_size) {
  return (stored_size + TOAST_MAX_CHUNK_SIZE - 1) / TOAST_MAX_CHUNK_SIZE;
}

size_t chunk_count(const libpglz_toast_header* header) {
  return header->form == LIBPGLZ_FORM_EXTERNAL ? chunk_count_for(header->stored_size) : 0;
}

bool has_toast_table(const libpglz_toast_header* pointer) {
  return get_rel_relkind(pointer->table_id) == RELKIND_TOASTVALUE;
}

static struct varlena* fetch_by_server(Relation table, const libpglz_toast_header* pointer,
                                       size_t offset, size_t size) {
  struct varlena* bytes = palloc(VARHDRSZ + size);
  SET_VARSIZE(bytes, VARHDRSZ + size);
  table_relation_fetch_toast_slice(table, pointer->value_id, (int32)pointer->stored_size,
                                   (int32)offset, (int32)size, bytes);
  return bytes;
}

struct varlena* fetch_stored_start(const libpglz_toast_header* pointer, size_t size) {
  Relation table = table_open(pointer->table_id, AccessShareLock);
  struct varlena* bytes = fetch_by_server(table, pointer, 0, size);
  table_close(table, AccessShareLock);
  return bytes;
}

/* Another access method cuts its chunks in its own way, so its bytes are cut again. */
static size_t fetch_through_method(Relation table, const libpglz_toast_header* pointer,
                                   size_t first, size_t count, libpglz_toast_chunk_sink* sink) {
  const size_t offset = first * TOAST_MAX_CHUNK_SIZE;
  const size_t size = Min(count * TOAST_MAX_CHUNK_SIZE, pointer->stored_size - offset);
  struct varlena* bytes = fetch_by_server(table, pointer, offset, size);
  for (size_t at = 0; at < size; at += TOAST_MAX_CHUNK_SIZE) {
    libpglz_toast_deliver(sink, first++, VARDATA(bytes) + at, Min(TOAST_MAX_CHUNK_SIZE, size - at));
  }
  pfree(bytes);
  return count;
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

/* An end of the value is left open, so that a chunk beyond it shows. Returns the number of keys. */
static int set_keys(ScanKeyData* keys, const libpglz_toast_header* pointer, size_t first,
                    size_t end) {
  int count = 0;
  ScanKeyInit(&keys[count++], CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ,
              ObjectIdGetDatum(pointer->value_id));
  if (first > 0) {
    ScanKeyInit(&keys[count++], CHUNK_SEQ, BTGreaterEqualStrategyNumber, F_INT4GE,
                Int32GetDatum((int32)first));
  }
  if (end < chunk_count(pointer)) {
    ScanKeyInit(&keys[count++], CHUNK_SEQ, BTLessStrategyNumber, F_INT4LT,
                Int32GetDatum((int32)end));
  }
  return count;
}

static size_t fetch_from_heap(Relation table, const libpglz_toast_header* pointer, size_t first,
                              size_t count, libpglz_toast_chunk_sink* sink) {
  Relation* indexes = NULL;
  int index_count = 0;
  const int valid = toast_open_indexes(table, AccessShareLock, &indexes, &index_count);
  ScanKeyData keys[3];
  SnapshotData snapshot;
  SysScanDesc scan =
      systable_beginscan_ordered(table, indexes[valid], compat_toast_snapshot(&snapshot),
                                 set_keys(keys, pointer, first, first + count), keys);
  size_t rows = 0;
  for (size_t due = first;; ++rows) {
    CHECK_FOR_INTERRUPTS();
    HeapTuple row = systable_getnext_ordered(scan, ForwardScanDirection);
    if (row == NULL || !deliver_row(row, RelationGetDescr(table), pointer, &due, sink)) break;
  }
  systable_endscan_ordered(scan);
  toast_close_indexes(indexes, index_count, AccessShareLock);
  return rows;
}

size_t fetch_chunk_run(const libpglz_toast_header* pointer, size_t first, size_t count,
                       libpglz_toast_chunk_sink* sink) {
  Relation table = table_open(pointer->table_id, AccessShareLock);
  const size_t rows = table->rd_tableam == GetHeapamTableAmRoutine()
                          ? fetch_from_heap(table, pointer, first, count, sink)
                          : fetch_through_method(table, pointer, first, count, sink);
  table_close(table, AccessShareLock);
  return rows;
}

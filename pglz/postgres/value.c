#include "value.h"

#include <access/detoast.h>
#include <access/genam.h>
#include <access/heaptoast.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <access/tableam.h>
#include <access/toast_internals.h>
#include <fmgr.h>
#include <miscadmin.h>
#include <utils/fmgroids.h>

PG_MODULE_MAGIC;

/* The columns of a TOAST table. Its index has the first two. */
enum { CHUNK_ID = 1, CHUNK_SEQ = 2, CHUNK_DATA = 3 };

/* For PG_CATCH: takes the error off the server's stack, to be raised again later. */
static void catch_error(Value* value, MemoryContext context) {
  MemoryContextSwitchTo(context);
  value->caught = CopyErrorData();
  FlushErrorState();
}

static bool is_interrupted(void* context) {
  Value* value = context;
  MemoryContext memory = CurrentMemoryContext;
  if (value->caught != NULL) return true;
  if (!INTERRUPTS_PENDING_CONDITION()) return false;
  PG_TRY();
  CHECK_FOR_INTERRUPTS();
  PG_CATCH();
  catch_error(value, memory);
  PG_END_TRY();
  return value->caught != NULL;
}

static bool deliver_row(HeapTuple row, TupleDesc columns, libpglz_toast_chunk_sink* sink) {
  bool no_number = false;
  bool no_data = false;
  const int32 number = DatumGetInt32(heap_getattr(row, CHUNK_SEQ, columns, &no_number));
  const char* data = DatumGetPointer(heap_getattr(row, CHUNK_DATA, columns, &no_data));
  /* What can't be a chunk is left out, and so is reported as missing. */
  if (no_number || no_data || VARATT_IS_EXTERNAL(data) || VARATT_IS_COMPRESSED(data)) return true;
  return libpglz_toast_deliver(sink, number, VARDATA_ANY(data), VARSIZE_ANY_EXHDR(data));
}

static void scan_chunks(Value* value, int32 first, int32 last, libpglz_toast_chunk_sink* sink) {
#if PG_VERSION_NUM >= 180000
  Snapshot snapshot = get_toast_snapshot();
#else
  SnapshotData snapshot_data;
  Snapshot snapshot = &snapshot_data;
  init_toast_snapshot(snapshot);
#endif
  if (value->index == NULL) {
    value->index =
        index_open(toast_get_valid_index(value->header.table_id, AccessShareLock), AccessShareLock);
  }

  ScanKeyData keys[3];
  ScanKeyInit(&keys[0], CHUNK_ID, BTEqualStrategyNumber, F_OIDEQ,
              ObjectIdGetDatum(value->header.value_id));
  ScanKeyInit(&keys[1], CHUNK_SEQ, BTGreaterEqualStrategyNumber, F_INT4GE, Int32GetDatum(first));
  ScanKeyInit(&keys[2], CHUNK_SEQ, BTLessEqualStrategyNumber, F_INT4LE, Int32GetDatum(last));
  SysScanDesc scan =
      systable_beginscan_ordered(value->table, value->index, snapshot, lengthof(keys), keys);
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    HeapTuple row = systable_getnext_ordered(scan, ForwardScanDirection);
    if (row == NULL || !deliver_row(row, RelationGetDescr(value->table), sink)) break;
  }
  systable_endscan_ordered(scan);
}

static bool fetch_chunks(void* context, const libpglz_toast_header* pointer, size_t first,
                         size_t count, libpglz_toast_chunk_sink* sink) {
  Value* value = context;
  MemoryContext memory = CurrentMemoryContext;
  (void)pointer;
  if (value->caught != NULL) return false;
  PG_TRY();
  scan_chunks(value, (int32)first, (int32)(first + count - 1), sink);
  PG_CATCH();
  catch_error(value, memory);
  PG_END_TRY();
  return value->caught == NULL;
}

static void inspect(Value* value, struct varlena* datum) {
  value->datum = datum;
  value->inspected =
      libpglz_toast_inspect(datum, VARSIZE_ANY(datum), &value->header, &value->options);
}

void value_open(Value* value, Datum datum) {
  struct varlena* stored = (struct varlena*)DatumGetPointer(datum);
  *value = (Value){.options = {.byte_order = SERVER_BYTE_ORDER,
                               .fetch = fetch_chunks,
                               .context = value,
                               .chunk_size = TOAST_MAX_CHUNK_SIZE},
                   .cancel = {is_interrupted, value}};
  const bool in_memory = VARATT_IS_EXTERNAL_INDIRECT(stored) || VARATT_IS_EXTERNAL_EXPANDED(stored);
  inspect(value, in_memory ? detoast_external_attr(stored) : stored);
  if (value->inspected.status != LIBPGLZ_OK || value->header.form != LIBPGLZ_FORM_EXTERNAL) return;

  value->table = table_open(value->header.table_id, AccessShareLock);
  /* Another access method cuts its chunks in its own way. */
  if (value->table->rd_tableam != GetHeapamTableAmRoutine()) {
    inspect(value, detoast_external_attr(stored));
  }
}

void value_close(Value* value) {
  if (value->index != NULL) index_close(value->index, AccessShareLock);
  if (value->table != NULL) table_close(value->table, AccessShareLock);
}

bool is_chunk_status(libpglz_status status) {
  return status == LIBPGLZ_MISSING_CHUNK || status == LIBPGLZ_REPEATED_CHUNK ||
         status == LIBPGLZ_WRONG_CHUNK_SIZE;
}

void value_raise_caught(const Value* value) {
  if (value->caught != NULL) ReThrowError(value->caught);
}

void value_check(const Value* value, libpglz_result result) {
  value_raise_caught(value);
  if (result.status == LIBPGLZ_OK) return;
  const char* unit = is_chunk_status(result.status) ? "chunk" : "byte";
  ereport(ERROR,
          errcode(result.status == LIBPGLZ_UNSUPPORTED ? ERRCODE_FEATURE_NOT_SUPPORTED
                                                       : ERRCODE_DATA_CORRUPTED),
          errmsg("could not read stored value at %s %zu: %s", unit, result.position,
                 libpglz_describe(result.status)),
          value->table == NULL
              ? 0
              : errdetail("It is TOAST value %u in %s.", (Oid)value->header.value_id,
                          RelationGetRelationName(value->table)));
}

static bool agrees_with_pointer(const Value* value, const void* start, size_t size) {
  const libpglz_toast_header* pointer = &value->header;
  if (pointer->method == LIBPGLZ_METHOD_NONE) return true;
  libpglz_toast_header own;
  const libpglz_result result =
      libpglz_toast_inspect_stored(start, size, pointer->stored_size, &own, &value->options);
  return result.status == LIBPGLZ_OK && own.method == pointer->method &&
         own.raw_size == pointer->raw_size;
}

libpglz_result value_read_stored(Value* value, size_t offset, void* buffer, size_t length) {
  /* A pointer that calls the same chunks a plain value. */
  const struct varatt_external fields = {.va_rawsize = VARHDRSZ + (int32)value->header.stored_size,
                                         .va_extinfo = value->header.stored_size,
                                         .va_valueid = value->header.value_id,
                                         .va_toastrelid = value->header.table_id};
  char pointer[TOAST_POINTER_SIZE];
  memcpy(pointer, value->datum, VARHDRSZ_EXTERNAL);
  memcpy(pointer + VARHDRSZ_EXTERNAL, &fields, sizeof fields);
  const libpglz_result result = libpglz_toast_decompress_slice(
      pointer, sizeof pointer, offset, buffer, length, &value->options, NULL);
  if (result.status == LIBPGLZ_OK && offset == 0 &&
      !agrees_with_pointer(value, buffer, result.size)) {
    return (libpglz_result){.status = LIBPGLZ_BAD_HEADER};
  }
  return result;
}

struct varlena* value_slice(Value* value, size_t offset, size_t length) {
  const libpglz_toast_header* header = &value->header;
  offset = Min(offset, header->raw_size);
  length = Min(length, header->raw_size - offset);
  if (header->method != LIBPGLZ_METHOD_PGLZ) {
    return detoast_attr_slice(value->datum, (int32)offset, (int32)length);
  }

  struct varlena* slice = palloc(VARHDRSZ + length);
  SET_VARSIZE(slice, VARHDRSZ + length);
  const size_t scratch_size = libpglz_slice_scratch_size(header->stored_size);
  const libpglz_read_options read = {
      .scratch = palloc(scratch_size), .scratch_size = scratch_size, .cancel = value->cancel};
  value_check(value,
              libpglz_toast_decompress_slice(value->datum, header->datum_size, offset,
                                             VARDATA(slice), length, &value->options, &read));
  pfree(read.scratch);
  return slice;
}

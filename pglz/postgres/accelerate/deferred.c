/* The server collects all the rows of a FETCH or an EXECUTE, and sends them after the last hook has
 * returned. To collect decoded values would take their full size, on disk if need be. So each pglz
 * value is replaced by a pointer to an expanded object, the server's way to hold a value that
 * becomes bytes on demand. Ours is decoded when the server comes to send it. Storing a row flattens
 * a direct pointer to such an object, so the pointer is an indirect one. */
#include "accelerate/deferred.h"

#include <access/detoast.h>
#include <access/toast_compression.h>
#include <executor/executor.h>
#include <tcop/pquery.h>
#include <utils/expandeddatum.h>
#include <utils/memutils.h>

#include "accelerate/rows.h"
#include "accelerate/settings.h"

typedef struct Deferrer {
  /* First, so that the receiver is this. */
  Relay relay;
  /* Holds all of this, and goes with the portal. */
  MemoryContext memory;
  StoredValue* value;
  /* Has the columns of the rows that come. */
  TupleTableSlot* slot;
} Deferrer;

typedef struct DeferredValue {
  ExpandedObjectHeader object;
  StoredValue* value;
  size_t plain_size;
  char pointer[INDIRECT_POINTER_SIZE];
  struct varlena* stored;
} DeferredValue;

static Size deferred_size(ExpandedObjectHeader* object) {
  return ((DeferredValue*)object)->plain_size;
}

static void decode_deferred(ExpandedObjectHeader* object, void* result, Size size) {
  const DeferredValue* deferred = (DeferredValue*)object;
  StoredValue* value = deferred->value;
  const bool decoded = value_open(value, PointerGetDatum(deferred->stored)) &&
                       value_ok(value, libpglz_toast_reader_read_all(value->reader, VARDATA(result),
                                                                     size - VARHDRSZ));
  SET_VARSIZE(result, size);
  Counters* counters = counters_for(NIL); /* The user is being sent the value. */
  ++counters->values_decoded;
  counters->bytes_decoded += size - VARHDRSZ;
  counters->chunks_fetched += value->chunks_fetched;
  if (decoded) return;

  const struct varlena* servers_copy = detoast_attr(deferred->stored);
  if (VARSIZE(servers_copy) != size) value_raise(value);
  memcpy(result, servers_copy, size);
}

static bool is_worth_deferring(const Deferrer* deferrer, Datum datum) {
  return is_toasted(datum) && is_cacheable(datum) &&
         toast_get_compression_id((struct varlena*)DatumGetPointer(datum)) ==
             TOAST_PGLZ_COMPRESSION_ID &&
         MemoryContextMemAllocated(deferrer->memory, false) < cache_limit();
}

/* Allocates in the current memory context. */
static Datum defer(Deferrer* deferrer, Datum datum) {
  static const ExpandedObjectMethods methods = {deferred_size, decode_deferred};
  if (deferrer->value == NULL) deferrer->value = value_create();
  if (!value_open(deferrer->value, datum)) return datum;

  const size_t stored_size = deferrer->value->header.datum_size;
  DeferredValue* deferred = palloc(sizeof *deferred + stored_size);
  EOH_init_header(&deferred->object, &methods, deferrer->memory);
  deferred->value = deferrer->value;
  deferred->plain_size = VARHDRSZ + deferrer->value->header.raw_size;
  deferred->stored = memcpy(deferred + 1, DatumGetPointer(datum), stored_size);

  const varatt_indirect target = {(struct varlena*)deferred->object.eoh_ro_ptr};
  SET_VARTAG_EXTERNAL(deferred->pointer, VARTAG_INDIRECT);
  memcpy(deferred->pointer + VARHDRSZ_EXTERNAL, &target, sizeof target);
  return PointerGetDatum(deferred->pointer);
}

/* The row to store: `row` itself if it has nothing to defer. */
static TupleTableSlot* with_deferred_values(Deferrer* deferrer, TupleTableSlot* row) {
  TupleDesc columns = row->tts_tupleDescriptor;
  TupleTableSlot* changed = row;
  slot_getallattrs(row);
  for (int i = 0; i < columns->natts; ++i) {
    if (row->tts_isnull[i] || TupleDescAttr(columns, i)->attlen != -1 ||
        !is_worth_deferring(deferrer, row->tts_values[i])) {
      continue;
    }
    MemoryContext callers = MemoryContextSwitchTo(deferrer->memory);
    if (deferrer->slot == NULL) {
      deferrer->slot = MakeSingleTupleTableSlot(CreateTupleDescCopy(columns), &TTSOpsVirtual);
    }
    if (changed == row) {
      changed = ExecClearTuple(deferrer->slot);
      memcpy(changed->tts_values, row->tts_values, columns->natts * sizeof(Datum));
      memcpy(changed->tts_isnull, row->tts_isnull, columns->natts * sizeof(bool));
      ExecStoreVirtualTuple(changed);
    }
    changed->tts_values[i] = defer(deferrer, row->tts_values[i]);
    MemoryContextSwitchTo(callers);
  }
  return changed;
}

static bool receive_deferring(TupleTableSlot* row, DestReceiver* self) {
  Deferrer* deferrer = (Deferrer*)self;
  DestReceiver* next = deferrer->relay.next;
  return next->receiveSlot(with_deferred_values(deferrer, row), next);
}

/* Only the simple protocol's portal is sent whole and then dropped. Any other can be fetched from
 * by a function, which might keep a pointer for longer than the portal lasts. */
static bool goes_straight_to_client(const PortalData* portal) {
  return portal != NULL && !portal->visible && portal->name[0] == '\0' &&
         portal->strategy == PORTAL_UTIL_SELECT && portal->holdContext != NULL;
}

DestReceiver* deferring_receiver(DestReceiver* next) {
  if (next->mydest != DestTuplestore || !goes_straight_to_client(ActivePortal)) return next;
  MemoryContext memory =
      AllocSetContextCreate(ActivePortal->holdContext, "pglz deferred", ALLOCSET_DEFAULT_SIZES);
  Deferrer* deferrer = MemoryContextAllocZero(memory, sizeof *deferrer);
  deferrer->memory = memory;
  relay_init(&deferrer->relay, next, receive_deferring);
  return &deferrer->relay.receiver;
}

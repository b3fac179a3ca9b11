#include "accelerate/rows.h"

typedef struct RowColumn {
  int index;
  CacheHint hint;
  /* While the slot has a decoded value: its entry, its place, and what was there. */
  CachedValue* entry;
  Datum* place;
  Datum stored;
} RowColumn;

struct RowDecoder {
  /* First, so that the receiver is the decoder. */
  Relay relay;
  ValueCache* cache;
  bool holds_entries;
  int column_count;
  RowColumn columns[FLEXIBLE_ARRAY_MEMBER];
};

RowDecoder* row_decoder_create(ValueCache* cache, TupleDesc columns, const List* numbers) {
  const int count = numbers != NIL ? list_length(numbers) : columns->natts;
  RowDecoder* decoder = NULL;
  for (int i = 0; i < count; ++i) {
    const int index = numbers != NIL ? list_nth_int(numbers, i) - 1 : i;
    if (TupleDescAttr(columns, index)->attlen != -1) continue;
    if (decoder == NULL) {
      decoder =
          MemoryContextAllocZero(cache->memory, sizeof *decoder + (count - i) * sizeof(RowColumn));
      decoder->cache = cache;
    }
    decoder->columns[decoder->column_count++].index = index;
  }
  return decoder;
}

void row_decode(RowDecoder* decoder, TupleTableSlot* slot) {
  slot_getallattrs(slot);
  for (int i = 0; i < decoder->column_count; ++i) {
    RowColumn* column = &decoder->columns[i];
    Datum* place = &slot->tts_values[column->index];
    if (slot->tts_isnull[column->index] || !is_toasted(*place) ||
        !cache_speeds_whole_read(decoder->cache, *place)) {
      continue;
    }
    column->entry = cache_acquire(decoder->cache, &column->hint, *place, false);
    if (column->entry == NULL) continue;
    decoder->holds_entries = true;
    column->place = place;
    column->stored = *place;
    if (cached_whole(column->entry) != NULL) *place = PointerGetDatum(column->entry->whole);
  }
}

void row_restore(RowDecoder* decoder) {
  if (!decoder->holds_entries) return;
  decoder->holds_entries = false;
  for (int i = 0; i < decoder->column_count; ++i) {
    RowColumn* column = &decoder->columns[i];
    if (column->entry == NULL) continue;
    *column->place = column->stored;
    cache_release(decoder->cache, column->entry);
    column->entry = NULL;
  }
}

static bool receive_decoded(TupleTableSlot* slot, DestReceiver* self) {
  RowDecoder* decoder = (RowDecoder*)self;
  row_decode(decoder, slot);
  const bool goes_on = decoder->relay.next->receiveSlot(slot, decoder->relay.next);
  row_restore(decoder);
  return goes_on;
}

DestReceiver* row_decoding_receiver(RowDecoder* decoder, DestReceiver* next) {
  relay_init(&decoder->relay, next, receive_decoded);
  return &decoder->relay.receiver;
}

static void relay_start(DestReceiver* self, int operation, TupleDesc columns) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rStartup(next, operation, columns);
}

static void relay_shut_down(DestReceiver* self) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rShutdown(next);
}

static void relay_destroy(DestReceiver* self) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rDestroy(next);
}

void relay_init(Relay* relay, DestReceiver* next, bool (*receive)(TupleTableSlot*, DestReceiver*)) {
  *relay = (Relay){{receive, relay_start, relay_shut_down, relay_destroy, next->mydest}, next};
}

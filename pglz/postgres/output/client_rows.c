#include "output/client_rows.h"

#include <access/printtup.h>

#include "output/wire.h"

enum { TEXT_FORMAT = 0, BINARY_FORMAT = 1 };

bool is_servers_sender(const DestReceiver* receiver) {
  static bool (*send_row)(TupleTableSlot*, DestReceiver*);
  if (receiver->mydest != DestRemote && receiver->mydest != DestRemoteExecute) return false;
  if (send_row == NULL) {
    DestReceiver* sample = printtup_create_DR(DestRemote);
    send_row = sample->receiveSlot;
    sample->rDestroy(sample);
  }
  return receiver->receiveSlot == send_row;
}

bool has_varlena_column(TupleDesc columns) {
  for (int i = 0; i < columns->natts; ++i) {
    if (TupleDescAttr(columns, i)->attlen == -1) return true;
  }
  return false;
}

/* Leaves the writer null for a format that the server is about to refuse. */
static void prepare_writer(ClientRows* rows, TupleDesc columns) {
  const int16* formats = rows->portal->formats;
  rows->columns = columns;
  for (int i = 0; formats != NULL && i < columns->natts; ++i) {
    if (formats[i] != TEXT_FORMAT && formats[i] != BINARY_FORMAT) return;
  }
  MemoryContext callers = MemoryContextSwitchTo(rows->memory);
  RowWriter* writer = row_writer_create(rows->user, columns->natts);
  for (int i = 0; i < columns->natts; ++i) {
    field_prepare(&writer->fields[i], columns, i, formats != NULL && formats[i] == BINARY_FORMAT);
  }
  MemoryContextSwitchTo(callers);
  rows->writer = writer;
}

/* The children of an Append each have their own description of the same types. */
static bool has_same_types(TupleDesc columns, TupleDesc others) {
  if (columns == others) return true;
  bool same = columns->natts == others->natts;
  for (int i = 0; same && i < columns->natts; ++i) {
    same = TupleDescAttr(columns, i)->atttypid == TupleDescAttr(others, i)->atttypid;
  }
  return same;
}

static bool send_row(ClientRows* rows, TupleTableSlot* row) {
  if (rows->columns == NULL) prepare_writer(rows, row->tts_tupleDescriptor);
  if (rows->writer == NULL || !has_same_types(rows->columns, row->tts_tupleDescriptor)) {
    return false;
  }
  StringInfo message = wire_begin_message(DATA_ROW);
  if (message == NULL) return false;
  if (!append_counted_row(message, rows->writer, row)) {
    wire_discard_message();
    return false;
  }
  wire_end_message();
  return true;
}

static bool receive(TupleTableSlot* row, DestReceiver* self) {
  ClientRows* rows = (ClientRows*)self;
  return (has_value_worth_writing(row) && send_row(rows, row)) ||
         rows->relay.next->receiveSlot(row, rows->relay.next);
}

DestReceiver* client_rows_receiver(ClientRows* rows, DestReceiver* sender, Portal portal,
                                   CacheUser* user, MemoryContext memory) {
  rows->user = user;
  rows->memory = memory;
  rows->portal = portal;
  return relay_init(&rows->relay, sender, receive);
}

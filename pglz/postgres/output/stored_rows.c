/* The server sends a portal's store after the last hook has returned. So for that moment the portal
 * says that it has no columns. The server then sends an empty row for each stored one, at no cost,
 * and we send the true row in its place. Which rows are sent, and their count, stay the server's,
 * and the store stays as it is for whoever reads it next. */
#include "output/stored_rows.h"

#include <access/printtup.h>
#include <executor/executor.h>
#include <tcop/pquery.h>
#include <utils/tuplestore.h>

#include "output/client_rows.h"
#include "output/wire.h"

/* Small rows would only lose by the detour. This many are looked at for one that gains. */
enum { SAMPLED_ROWS = 100, SERVERS_READ_POINTER = 0 };

/* All of it lies in the portal's memory, and is used only up to the statement's last message. */
typedef struct StoredRows {
  Portal portal;
  TupleDesc columns;
  int read_pointer;
  TupleTableSlot* row;
  CacheUser user;
  ClientRows client;
  /* Null until the first message. */
  DestReceiver* receiver;
  bool is_sending;
} StoredRows;

static StoredRows* current;

/* A portal can also be run by FETCH or by a function, whose rows go elsewhere. That of the simple
 * protocol is run at once. For the extended one, the Execute message leaves the portal's name in
 * the outermost context for errors. */
static bool is_run_by_client(const PortalData* portal) {
  if (portal->formats == NULL) return false;
  if (!portal->visible) return portal->name[0] == '\0';
  const ErrorContextCallback* context = error_context_stack;
  while (context != NULL && context->previous != NULL) context = context->previous;
  return context != NULL && context->callback == ParamsErrorCallback &&
         ((const ParamsErrorCbData*)context->arg)->portalName == portal->name;
}

static bool read_next(const StoredRows* rows) {
  Tuplestorestate* store = rows->portal->holdStore;
  MemoryContext callers = MemoryContextSwitchTo(rows->portal->holdContext);
  tuplestore_select_read_pointer(store, rows->read_pointer);
  const bool found = tuplestore_gettupleslot(store, true, false, rows->row);
  tuplestore_select_read_pointer(store, SERVERS_READ_POINTER);
  MemoryContextSwitchTo(callers);
  return found;
}

static void start_sending(StoredRows* rows, bool describes) {
  MemoryContext memory = rows->portal->portalContext;
  MemoryContext callers = MemoryContextSwitchTo(memory);
  DestReceiver* sender = printtup_create_DR(describes ? DestRemote : DestRemoteExecute);
  SetRemoteDestReceiverParams(sender, rows->portal);
  rows->receiver = client_rows_receiver(&rows->client, sender, rows->portal, &rows->user, memory);
  rows->receiver->rStartup(rows->receiver, CMD_SELECT, rows->columns);
  MemoryContextSwitchTo(callers);
}

/* At the last message, or when the portal is dropped, whichever comes first. */
static void finish(void* rows) {
  cache_forget(&((StoredRows*)rows)->user);
  if (current == rows) current = NULL;
}

/* The server takes its description of the rows before its first message, so the true one then
 * returns. */
static bool replace_empty_rows(char type, size_t size) {
  (void)size;
  StoredRows* rows = current;
  if (rows == NULL) return false;
  const bool is_empty = (type == ROW_DESCRIPTION || type == DATA_ROW) && !rows->is_sending;
  if (rows->receiver == NULL && (is_empty || !is_within_result(type))) {
    rows->portal->tupDesc = rows->columns;
  }
  if (!is_within_result(type)) finish(rows);
  if (!is_empty) return false;

  rows->is_sending = true;
  if (rows->receiver == NULL) start_sending(rows, type == ROW_DESCRIPTION);
  if (type == DATA_ROW) {
    if (!read_next(rows)) elog(ERROR, "pglz has lost its place among a portal's rows");
    MemoryContext callers = MemoryContextSwitchTo(rows->portal->portalContext);
    rows->receiver->receiveSlot(rows->row, rows->receiver);
    MemoryContextSwitchTo(callers);
    ExecClearTuple(rows->row);
  }
  rows->is_sending = false;
  return true;
}

static bool has_row_that_gains(StoredRows* rows) {
  Tuplestorestate* store = rows->portal->holdStore;
  bool gains = false;
  rows->read_pointer = SERVERS_READ_POINTER;
  for (int i = 0; i < SAMPLED_ROWS && !gains && read_next(rows); ++i) {
    gains = has_value_worth_writing(rows->row);
  }
  ExecClearTuple(rows->row);
  tuplestore_rescan(store);
  return gains;
}

void take_over_stored_rows(const PlannedStmt* statement) {
  Portal portal = ActivePortal;
  if (portal == NULL || portal->holdStore == NULL || list_length(portal->stmts) != 1 ||
      linitial(portal->stmts) != statement || !has_varlena_column(portal->tupDesc) ||
      !is_run_by_client(portal) || !wire_is_available()) {
    return;
  }
  MemoryContext callers = MemoryContextSwitchTo(portal->portalContext);
  StoredRows* rows = palloc0(sizeof *rows);
  rows->portal = portal;
  rows->columns = portal->tupDesc;
  rows->row = MakeSingleTupleTableSlot(portal->tupDesc, &TTSOpsMinimalTuple);
  if (has_row_that_gains(rows)) {
    rows->read_pointer = tuplestore_alloc_read_pointer(portal->holdStore, 0);
    rows->user = cache_new_user();
    MemoryContextCallback* drop = palloc(sizeof *drop);
    *drop = (MemoryContextCallback){.func = finish, .arg = rows};
    MemoryContextRegisterResetCallback(portal->portalContext, drop);
    TupleDesc no_columns = ExecTypeFromTL(NIL);
    wire_set_filter(replace_empty_rows);
    current = rows;
    portal->tupDesc = no_columns;
  }
  MemoryContextSwitchTo(callers);
}

/* COPY of a table uses no executor. Turning it into a query could change the order of its rows and
 * its errors, and would open the table's indexes, which may be damaged. So the server's own COPY
 * runs, and meanwhile this backend's description of the table names a scan function of ours, which
 * calls the heap's. If the description is rebuilt, the rest is merely slower. */
#include "output/copy.h"

#include <access/table.h>
#include <access/tableam.h>
#include <catalog/catalog.h>
#include <catalog/namespace.h>
#include <catalog/pg_authid.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/rls.h>

#include "output/client_rows.h"
#include "output/copy_rows.h"

typedef struct Copy {
  /* First, so that the receiver is this. */
  Relay relay;
  const char* source;
  CopyRows* rows;
  /* COPY's own scan or query is the first. An output function might start another. */
  bool has_started;
  /* These are for a table. */
  Relation table;
  TableScanDesc scan;
  CacheUser user;
} Copy;

/* A COPY within another is left alone. */
static Copy* current;

static bool next_row(TableScanDesc scan, ScanDirection direction, TupleTableSlot* slot) {
  if (!current->has_started) {
    current->has_started = true;
    current->scan = scan;
    copy_rows_start(current->rows, RelationGetDescr(current->table), current->table,
                    &current->user);
  }
  const bool is_own = scan == current->scan;
  if (is_own) copy_rows_restore(current->rows);
  const bool found = GetHeapamTableAmRoutine()->scan_getnextslot(scan, direction, slot);
  if (found && is_own) copy_rows_prepare(current->rows, slot);
  return found;
}

static bool receive_row(TupleTableSlot* row, DestReceiver* self) {
  const Copy* copy = (Copy*)self;
  copy_rows_prepare(copy->rows, row);
  const bool goes_on = copy->relay.next->receiveSlot(row, copy->relay.next);
  copy_rows_restore(copy->rows);
  return goes_on;
}

DestReceiver* copy_receiver(const QueryDesc* query, CacheUser* user) {
  if (query->dest->mydest != DestCopyOut || current == NULL || current->has_started ||
      query->sourceText != current->source || !has_varlena_column(query->tupDesc)) {
    return query->dest;
  }
  current->has_started = true;
  copy_rows_start(current->rows, query->tupDesc, NULL, user);
  return relay_init(&current->relay, query->dest, receive_row);
}

/* The server refuses a file or a program before it looks for the table, so we must not look. */
static bool may_write(const CopyStmt* statement) {
  return statement->filename == NULL ||
         has_privs_of_role(GetUserId(), statement->is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
                                                              : ROLE_PG_WRITE_SERVER_FILES);
}

/* Null unless the server is going to scan it as a heap. Under row security it runs a query. */
static Relation open_scanned_table(const CopyStmt* statement) {
  if (statement->relation == NULL || !may_write(statement)) return NULL;
  const Oid id = RangeVarGetRelid(statement->relation, AccessShareLock, true);
  if (!OidIsValid(id) || get_rel_relkind(id) != RELKIND_RELATION || IsCatalogRelationOid(id) ||
      check_enable_rls(id, InvalidOid, true) == RLS_ENABLED) {
    return NULL;
  }
  Relation table = table_open(id, NoLock);
  if (table->rd_tableam == GetHeapamTableAmRoutine() &&
      has_varlena_column(RelationGetDescr(table))) {
    return table;
  }
  table_close(table, NoLock);
  return NULL;
}

static void run_as(Copy* copy, void (*run)(void*), void* argument) {
  static TableAmRoutine method;
  method = *GetHeapamTableAmRoutine();
  method.scan_getnextslot = next_row;
  current = copy;
  if (copy->table != NULL) copy->table->rd_tableam = &method;
  PG_TRY();
  run(argument);
  PG_FINALLY();
  if (copy->table != NULL) copy->table->rd_tableam = GetHeapamTableAmRoutine();
  current = NULL;
  PG_END_TRY();
}

void accelerate_copy(const CopyStmt* statement, const char* source, void (*run)(void* argument),
                     void* argument) {
  if (statement->is_from || current != NULL) {
    run(argument);
    return;
  }
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz copy", ALLOCSET_SMALL_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  Copy* copy = palloc0(sizeof *copy);
  copy->rows = copy_rows_create(statement);
  MemoryContextSwitchTo(callers);
  copy->source = source;
  copy->user = cache_new_user();
  copy->table = open_scanned_table(statement);

  run_as(copy, run, argument);

  cache_forget(&copy->user);
  if (copy->table != NULL) table_close(copy->table, NoLock);
  MemoryContextDelete(memory);
}

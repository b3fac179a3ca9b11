/* COPY of a table uses no executor. Turning it into a query could change the order of its rows and
 * its errors, and would open the table's indexes, which may be damaged. So the server's own COPY
 * runs, and meanwhile this backend's description of the table names a scan function of ours, which
 * calls the heap's and decodes the row. If the description is rebuilt, the rest is merely slower.
 */
#include "accelerate/copy.h"

#include <access/table.h>
#include <access/tableam.h>
#include <catalog/catalog.h>
#include <catalog/namespace.h>
#include <catalog/pg_authid.h>
#include <miscadmin.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/rls.h>

#include "accelerate/rows.h"

/* The COPY in progress. */
static struct {
  TableAmRoutine method;
  RowDecoder* decoder;
  /* COPY's own scan is the first. An output function might start another. */
  TableScanDesc scan;
} current;

static bool next_decoded_row(TableScanDesc scan, ScanDirection direction, TupleTableSlot* slot) {
  if (current.scan == NULL) current.scan = scan;
  if (scan == current.scan) row_restore(current.decoder);
  const bool found = GetHeapamTableAmRoutine()->scan_getnextslot(scan, direction, slot);
  if (found && scan == current.scan) row_decode(current.decoder, slot);
  return found;
}

/* The server refuses a file or a program before it looks for the table, so we must not look. */
static bool may_write(const CopyStmt* statement) {
  return statement->filename == NULL ||
         has_privs_of_role(GetUserId(), statement->is_program ? ROLE_PG_EXECUTE_SERVER_PROGRAM
                                                              : ROLE_PG_WRITE_SERVER_FILES);
}

/* Null unless the server is going to scan it as a heap. Under row security it runs a query. */
static Relation open_scanned_table(const CopyStmt* statement) {
  if (statement->is_from || statement->relation == NULL || !may_write(statement)) return NULL;
  const Oid id = RangeVarGetRelid(statement->relation, AccessShareLock, true);
  if (!OidIsValid(id) || get_rel_relkind(id) != RELKIND_RELATION || IsCatalogRelationOid(id) ||
      check_enable_rls(id, InvalidOid, true) == RLS_ENABLED) {
    return NULL;
  }
  Relation table = table_open(id, NoLock);
  if (table->rd_tableam == GetHeapamTableAmRoutine()) return table;
  table_close(table, NoLock);
  return NULL;
}

/* Those that the statement names. The server refuses a name that is left out here. */
static List* copied_columns(const CopyStmt* statement, Relation table) {
  List* numbers = NIL;
  for (int index = 0; index < RelationGetNumberOfAttributes(table); ++index) {
    const FormData_pg_attribute* column = TupleDescAttr(RelationGetDescr(table), index);
    bool is_named = statement->attlist == NIL;
    for (int i = 0; i < list_length(statement->attlist); ++i) {
      is_named |= strcmp(strVal(list_nth(statement->attlist, i)), NameStr(column->attname)) == 0;
    }
    if (is_named && !column->attisdropped && column->attgenerated == '\0') {
      numbers = lappend_int(numbers, index + 1);
    }
  }
  return numbers;
}

static void run_decoding(Relation table, RowDecoder* decoder, void (*run)(void*), void* argument) {
  current.method = *GetHeapamTableAmRoutine();
  current.method.scan_getnextslot = next_decoded_row;
  current.decoder = decoder;
  current.scan = NULL;
  table->rd_tableam = &current.method;
  PG_TRY();
  run(argument);
  PG_FINALLY();
  table->rd_tableam = GetHeapamTableAmRoutine();
  current.decoder = NULL;
  PG_END_TRY();
}

void accelerate_copy(const CopyStmt* statement, void (*run)(void* argument), void* argument) {
  Relation table = current.decoder == NULL ? open_scanned_table(statement) : NULL;
  if (table == NULL) {
    run(argument);
    return;
  }
  ValueCache cache = {
      .memory = AllocSetContextCreate(CurrentMemoryContext, "pglz copy", ALLOCSET_SMALL_SIZES),
      .tables = &table,
      .table_count = 1};
  const List* numbers = copied_columns(statement, table);
  RowDecoder* decoder =
      numbers != NIL ? row_decoder_create(&cache, RelationGetDescr(table), numbers) : NULL;
  cache_start_run(&cache);
  if (decoder != NULL) {
    run_decoding(table, decoder, run, argument);
  } else {
    run(argument);
  }
  cache_end_run(&cache);
  MemoryContextDelete(cache.memory);
  table_close(table, NoLock);
}

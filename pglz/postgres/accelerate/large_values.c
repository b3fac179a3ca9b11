#include "accelerate/large_values.h"

#include <access/htup_details.h>
#include <catalog/pg_class.h>
#include <nodes/parsenodes.h>
#include <sys/stat.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>

/* A row is compressed only if it had 2 KB, so few with a compressed value are narrower than this.
 */
enum { WIDE_ROW_SIZE = 160 };

/* It asks the file system, because opening the table would take a lock, and fail if the file is
 * lost. The query itself may need neither. */
static bool has_chunks(Oid toast_table) {
  LOCAL_FCINFO(call, 1);
  InitFunctionCallInfoData(*call, NULL, 1, InvalidOid, NULL, NULL);
  call->args[0] = (NullableDatum){.value = ObjectIdGetDatum(toast_table)};
  const Datum path = pg_relation_filepath(call);
  struct stat file;
  return !call->isnull && stat(TextDatumGetCString(path), &file) == 0 && file.st_size > 0;
}

static bool holds_large_values(Oid table) {
  HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
  if (!HeapTupleIsValid(row)) return false;
  const FormData_pg_class* class = (Form_pg_class)GETSTRUCT(row);
  const Oid toast_table = class->reltoastrelid;
  /* A table that was never analysed has a negative count of rows, and so is taken for wide. */
  const bool wide = (double)class->relpages * BLCKSZ > (double)class->reltuples * WIDE_ROW_SIZE;
  ReleaseSysCache(row);
  return OidIsValid(toast_table) && (wide || has_chunks(toast_table));
}

bool reads_large_values(const PlannedStmt* statement) {
  for (int i = 0; i < list_length(statement->rtable); ++i) {
    const RangeTblEntry* entry = list_nth(statement->rtable, i);
    if (entry->rtekind == RTE_RELATION && holds_large_values(entry->relid)) return true;
  }
  return false;
}

bool outputs_stored_values(const PlannedStmt* statement) {
  const List* outputs = statement->planTree->targetlist;
  for (int i = 0; i < list_length(outputs); ++i) {
    const Expr* output = list_nth_node(TargetEntry, outputs, i)->expr;
    if (IsA(output, Var) && get_typlen(((const Var*)output)->vartype) == -1) return true;
  }
  return false;
}

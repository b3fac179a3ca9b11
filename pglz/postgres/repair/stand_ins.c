#include "repair/stand_ins.h"

#include <access/genam.h>
#include <access/sysattr.h>
#include <catalog/index.h>
#include <catalog/pg_type.h>
#include <executor/executor.h>
#include <executor/nodeModifyTable.h>
#include <optimizer/optimizer.h>
#include <utils/builtins.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>

#include "guard.h"

typedef struct Attempt {
  Relation table;
  const bool* lost;
  Datum* fields;
  bool* nulls;
  bool prefers_null;
  /* For the stand-ins. */
  MemoryContext memory;
} Attempt;

static Bitmapset* add_column(Bitmapset* columns, AttrNumber number) {
  return bms_add_member(columns, number - FirstLowInvalidHeapAttributeNumber);
}

/* A key is never made up: it could equal another row's, or refer to none. */
static Bitmapset* key_columns(Relation table, const List* indexes) {
  Bitmapset* keys = NULL;
  ListCell* each = NULL;
  foreach (each, indexes) {
    const IndexInfo* index = lfirst(each);
    if (!index->ii_Unique && index->ii_ExclusionOps == NULL) continue;
    pull_varattnos((Node*)index->ii_Expressions, 1, &keys);
    for (int i = 0; i < index->ii_NumIndexKeyAttrs; ++i) {
      keys = add_column(keys, index->ii_IndexAttrNumbers[i]);
    }
  }
  const List* foreign_keys = RelationGetFKeyList(table);
  foreach (each, foreign_keys) {
    const ForeignKeyCacheInfo* key = lfirst(each);
    for (int i = 0; i < key->nkeys; ++i) keys = add_column(keys, key->conkey[i]);
  }
  return keys;
}

static List* describe_indexes(Relation table) {
  const List* ids = RelationGetIndexList(table);
  List* indexes = NIL;
  ListCell* id = NULL;
  foreach (id, ids) {
    Relation index = index_open(lfirst_oid(id), AccessShareLock);
    indexes = lappend(indexes, BuildIndexInfo(index));
    index_close(index, AccessShareLock);
  }
  return indexes;
}

/* The type's input function also applies a domain's constraints, to null as well. */
static Datum stand_in(const FormData_pg_attribute* column, bool is_null) {
  const ContentRule rule = content_rule(column->atttypid, column->atttypmod);
  const bool is_json = rule.kind == JSON_CONTENT || rule.kind == JSONB_CONTENT;
  const char* empty = OidIsValid(rule.element_type) ? "{}" : is_json ? "null" : "";
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(column->atttypid, &input, &parameter);
  return OidInputFunctionCall(input, is_null ? NULL : pstrdup(empty), parameter, column->atttypmod);
}

/* Raises the error that a restore would meet in this row. */
static void require_restorable(Relation table, const List* indexes, TupleTableSlot* row) {
  EState* state = CreateExecutorState();
  ResultRelInfo* target = makeNode(ResultRelInfo);
  InitResultRelInfo(target, table, 0, NULL, 0);
  const TupleConstr* constraints = RelationGetDescr(table)->constr;
  if (constraints != NULL && constraints->has_generated_stored) {
    ExecComputeStoredGenerated(target, state, row, CMD_INSERT);
  }
  if (constraints != NULL) ExecConstraints(target, row, state);
  if (table->rd_rel->relispartition) ExecPartitionCheck(target, row, state, true);
  ExprContext* context = GetPerTupleExprContext(state);
  context->ecxt_scantuple = row;
  ListCell* each = NULL;
  foreach (each, indexes) {
    IndexInfo* index = lfirst(each);
    Datum keys[INDEX_MAX_KEYS];
    bool null_keys[INDEX_MAX_KEYS];
    if (ExecQual(ExecPrepareQual(index->ii_Predicate, state), context)) {
      FormIndexDatum(index, row, state, keys, null_keys);
    }
  }
  FreeExecutorState(state);
}

static void try_stand_ins(void* argument) {
  const Attempt* attempt = argument;
  TupleDesc columns = RelationGetDescr(attempt->table);
  const List* indexes = describe_indexes(attempt->table);
  const Bitmapset* keys = key_columns(attempt->table, indexes);
  TupleTableSlot* row = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
  for (int i = 0; i < columns->natts; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(columns, i);
    row->tts_values[i] = attempt->fields[i];
    row->tts_isnull[i] = attempt->nulls[i] || attempt->lost[i];
    if (!attempt->lost[i] || column->attgenerated) continue;
    row->tts_isnull[i] = (attempt->prefers_null && !column->attnotnull) ||
                         bms_is_member(i + 1 - FirstLowInvalidHeapAttributeNumber, keys);
    row->tts_values[i] = stand_in(column, row->tts_isnull[i]);
  }
  require_restorable(attempt->table, indexes, ExecStoreVirtualTuple(row));

  MemoryContext callers = MemoryContextSwitchTo(attempt->memory);
  for (int i = 0; i < columns->natts; ++i) {
    if (!attempt->lost[i]) continue;
    attempt->nulls[i] = row->tts_isnull[i];
    if (row->tts_isnull[i]) continue;
    const FormData_pg_attribute* column = TupleDescAttr(columns, i);
    attempt->fields[i] = datumCopy(row->tts_values[i], column->attbyval, column->attlen);
  }
  MemoryContextSwitchTo(callers);
  ExecDropSingleTupleTableSlot(row);
}

static bool succeeds(Attempt* attempt) {
  ErrorData* error = run_and_roll_back(try_stand_ins, attempt, attempt->table->rd_rel->relowner);
  if (error == NULL) return true;
  const int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);
  const bool refuses_row = category == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION ||
                           category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_PLPGSQL_ERROR;
  if (!refuses_row) ReThrowError(error);
  return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): they are written through `attempt`. */
bool find_stand_ins(Relation table, const bool* lost, Datum* fields, bool* nulls) {
  Attempt attempt = {table, lost, fields, nulls, true, CurrentMemoryContext};
  if (succeeds(&attempt)) return true;
  attempt.prefers_null = false;
  return succeeds(&attempt);
}

/* Rows are read and changed by queries, so privileges, row security, triggers and replication work
 * as for any UPDATE. A value is read and compressed without a lock, so a run that finds nothing to
 * shrink writes nothing. Its row is then locked, without waiting, and changed only if it is still
 * the version that was read. The active snapshot keeps that version's ctid from being used again.
 */
#include "functions/rewrite.h"

#include <catalog/pg_type.h>
#include <parser/parse_node.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>

#include "functions/compression.h"
#include "functions/obstacles.h"

/* A batch ends at the first of these limits. Its rows stay locked that long: well under a second.
 */
enum { BATCH_BYTES = 4 << 20, BATCH_PAGES = 1024, PAGES_PER_QUERY = 16 };

/* $1 and $2 are ctids, and $3 is a value of the column. */
enum { FIRST_CTID, END_CTID, NEW_VALUE, PARAMETER_COUNT };

typedef struct Batch {
  Rewrite* rewrite;
  const Column* column;
  const FormData_pg_attribute* attribute;
  ParamListInfo parameters;
  SPIPlanPtr read;
  SPIPlanPtr lock;
  SPIPlanPtr update;
  MemoryContext row_memory;
  size_t bytes_read;
} Batch;

/* The value has the column's very type, length limit included, since any cast would decompress it.
 */
static Node* describe_parameter(ParseState* parser, ParamRef* reference) {
  const Batch* batch = parser->p_ref_hook_state;
  const bool is_value = reference->number - 1 == NEW_VALUE;
  Param* parameter = makeNode(Param);
  parameter->paramkind = PARAM_EXTERN;
  parameter->paramid = reference->number;
  parameter->paramtype = is_value ? batch->attribute->atttypid : TIDOID;
  parameter->paramtypmod = is_value ? batch->attribute->atttypmod : -1;
  parameter->paramcollid = is_value ? batch->attribute->attcollation : InvalidOid;
  parameter->location = reference->location;
  return (Node*)parameter;
}

static void set_up_parser(ParseState* parser, void* batch) {
  parser->p_paramref_hook = describe_parameter;
  parser->p_ref_hook_state = batch;
}

/* A plan for particular parameters would make them constants, which decompresses them too. */
static SPIPlanPtr prepare(Batch* batch, const char* query) {
  MemoryContext callers = CurrentMemoryContext;
  SPIPlanPtr plan = SPI_prepare_params(query, set_up_parser, batch, CURSOR_OPT_GENERIC_PLAN);
  MemoryContextSwitchTo(callers);
  if (plan == NULL) elog(ERROR, "could not prepare: %s", SPI_result_code_string(SPI_result));
  return plan;
}

/* Going through the parent costs a look into each of its partitions for every row. But only
 * that applies its policies, statement triggers and rules. */
static bool may_skip_parent(const Batch* batch) {
  const Rewrite* rewrite = batch->rewrite;
  return may_read_all(rewrite->root) && may_read_all(rewrite->member) &&
         fired_by_update(rewrite->root, rewrite->column) == NULL &&
         has_column_privilege(RelationGetRelid(rewrite->member), batch->column->number, ACL_UPDATE);
}

static void prepare_queries(Batch* batch) {
  const Rewrite* rewrite = batch->rewrite;
  const char* column = quote_identifier(rewrite->column);
  const char* table = may_skip_parent(batch) ? psprintf("ONLY %s", quoted_name(rewrite->member))
                                             : quoted_name(rewrite->root);
  const char* in_member =
      psprintf("tableoid OPERATOR(pg_catalog.=) '%u'", RelationGetRelid(rewrite->member));
  const char* is_row = psprintf("%s AND ctid OPERATOR(pg_catalog.=) $1", in_member);
  batch->read = prepare(batch, psprintf("SELECT ctid, %s FROM %s WHERE %s AND %s AND %s ORDER BY 1",
                                        column, table, in_member, "ctid OPERATOR(pg_catalog.>=) $1",
                                        "ctid OPERATOR(pg_catalog.<) $2"));
  batch->lock = prepare(
      batch, psprintf("SELECT ctid FROM %s WHERE %s FOR NO KEY UPDATE SKIP LOCKED", table, is_row));
  batch->update = prepare(
      batch, psprintf("UPDATE %s SET %s = $3 WHERE %s RETURNING pg_catalog.pg_column_size(%s)",
                      table, column, is_row, column));

  batch->parameters = makeParamList(PARAMETER_COUNT);
  for (int i = 0; i < PARAMETER_COUNT; ++i) {
    batch->parameters->params[i] = (ParamExternData){
        .isnull = true, .ptype = i == NEW_VALUE ? batch->attribute->atttypid : TIDOID};
  }
}

static void set_parameter(const Batch* batch, int number, const void* value) {
  batch->parameters->params[number].value = PointerGetDatum(value);
  batch->parameters->params[number].isnull = value == NULL;
}

static SPITupleTable* run(const Batch* batch, SPIPlanPtr plan) {
  MemoryContext callers = CurrentMemoryContext;
  const int status =
      SPI_execute_plan_with_paramlist(plan, batch->parameters, plan == batch->read, 0);
  if (status < 0 || SPI_tuptable == NULL) {
    elog(ERROR, "could not run a query: %s", SPI_result_code_string(status));
  }
  MemoryContextSwitchTo(callers);
  return SPI_tuptable;
}

/* 0 for null. */
static Datum field_of(const SPITupleTable* rows, uint64 row, int column) {
  bool is_null = false;
  const Datum field = SPI_getbinval(rows->vals[row], rows->tupdesc, column, &is_null);
  return is_null ? 0 : field;
}

static ItemPointer ctid_of(const SPITupleTable* rows, uint64 row) {
  return (ItemPointer)DatumGetPointer(field_of(rows, row, 1));
}

/* The query may follow a concurrent update to the row's new version, whatever its condition says.
 */
static bool lock_unchanged(const Batch* batch, ItemPointer ctid) {
  set_parameter(batch, FIRST_CTID, ctid);
  SPITupleTable* locked = run(batch, batch->lock);
  const bool unchanged = locked->numvals == 1 && ItemPointerEquals(ctid_of(locked, 0), ctid);
  SPI_freetuptable(locked);
  return unchanged;
}

static bool replace(Batch* batch, ItemPointer ctid, const StoredValue* old, const void* smaller) {
  if (!lock_unchanged(batch, ctid)) return false;
  set_parameter(batch, NEW_VALUE, smaller);
  SPITupleTable* updated = run(batch, batch->update);
  set_parameter(batch, NEW_VALUE, NULL);
  const bool done = updated->numvals == 1;
  if (done) {
    Tally* tally = &batch->rewrite->tally;
    ++tally->rewritten;
    tally->old_bytes += stored_size_of(old->datum);
    tally->new_bytes += DatumGetInt32(field_of(updated, 0, 1));
  }
  SPI_freetuptable(updated);
  return done;
}

static void rewrite_row(Batch* batch, ItemPointer ctid, Datum datum) {
  Rewrite* rewrite = batch->rewrite;
  MemoryContext callers = MemoryContextSwitchTo(batch->row_memory);
  StoredValue* value = value_create();
  struct varlena* plain = sound_plain_value(value, datum, &batch->column->rule);
  if (plain == NULL) {
    ++rewrite->tally.damaged;
  } else {
    batch->bytes_read += value->header.raw_size;
    const struct varlena* smaller = compress_smaller(value, plain, rewrite->level);
    if (smaller != NULL && !replace(batch, ctid, value, smaller)) ++rewrite->tally.busy;
  }
  MemoryContextSwitchTo(callers);
  MemoryContextReset(batch->row_memory);
}

static bool is_full(const Batch* batch) {
  return batch->bytes_read >= BATCH_BYTES;
}

static void rewrite_pages(Batch* batch, BlockNumber end) {
  Rewrite* rewrite = batch->rewrite;
  ItemPointerData stop;
  ItemPointerSet(&stop, end, FirstOffsetNumber);
  set_parameter(batch, FIRST_CTID, &rewrite->next);
  set_parameter(batch, END_CTID, &stop);
  SPITupleTable* rows = run(batch, batch->read);
  uint64 row = 0;
  for (; row < rows->numvals && !is_full(batch); ++row) {
    CHECK_FOR_INTERRUPTS();
    const Datum datum = field_of(rows, row, 2);
    if (datum != 0) rewrite_row(batch, ctid_of(rows, row), datum);
  }
  rewrite->next = row < rows->numvals ? *ctid_of(rows, row) : stop;
  SPI_freetuptable(rows);
}

void rewrite_batch(Rewrite* rewrite) {
  const AttrNumber number = get_attnum(RelationGetRelid(rewrite->member), rewrite->column);
  const FormData_pg_attribute attribute =
      *TupleDescAttr(RelationGetDescr(rewrite->member), number - 1);
  Batch batch = {.rewrite = rewrite,
                 .column = compressible_column(rewrite->member, number),
                 .attribute = &attribute,
                 .row_memory = AllocSetContextCreate(CurrentMemoryContext, "pglz row",
                                                     ALLOCSET_DEFAULT_SIZES)};
  prepare_queries(&batch);
  for (int pages = 0; pages < BATCH_PAGES && !is_full(&batch); pages += PAGES_PER_QUERY) {
    const BlockNumber page = ItemPointerGetBlockNumber(&rewrite->next);
    if (page >= rewrite->end) break;
    rewrite_pages(&batch, page + Min(PAGES_PER_QUERY, rewrite->end - page));
  }
  SPI_freeplan(batch.read);
  SPI_freeplan(batch.lock);
  SPI_freeplan(batch.update);
}

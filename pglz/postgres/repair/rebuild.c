/* An UPDATE or DELETE would trust the damaged row: it deletes whatever chunks its pointer names,
 * which may be another value's. It would also leave bad pages and a bad index in place. New files
 * need neither, fire no trigger, and leave the old ones untouched until the transaction commits. */
#include "repair/rebuild.h"

#include <access/heapam.h>
#include <access/table.h>
#include <access/xact.h>
#include <commands/tablecmds.h>
#include <storage/predicate.h>
#include <utils/fmgroids.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/field.h"
#include "guard.h"
#include "repair/old_chunks.h"
#include "repair/stand_ins.h"
#include "repair/survey.h"

typedef struct Rebuild {
  SavedTable* saved;
  Relation table;
  Relation copy;
  BulkInsertState insertion;
  OldChunks chunks;
  List* columns;
  StoredValue* scratch;
  MemoryContext row_memory;
  uint64 kept_rows;
  uint64 lost_values;
  uint64 lost_rows;
  uint64 lost_pages;
} Rebuild;

typedef struct OldRow {
  Relation table;
  Place place;
  /* As the page has them, and as they go into the copy. */
  Datum stored[MaxHeapAttributeNumber];
  Datum fields[MaxHeapAttributeNumber];
  bool nulls[MaxHeapAttributeNumber];
  bool lost[MaxHeapAttributeNumber];
  /* A SavedItem for each lost value. */
  List* losses;
  MemoryContext memory;
  const char* text;
} OldRow;

void refuse_unknown_status(Relation table, const Place* place, const char* detail) {
  refuse_repair(
      table, psprintf("it is unknown whether row %s is live: %s", ctid_text(place), detail),
      "If a file of pg_xact or pg_multixact is lost, put it back from a backup. Otherwise "
      "pglz_check() lists these rows: keep each with heap_force_freeze() of pg_surgery, or "
      "remove it with heap_force_kill(). Then call this again.");
}

/* The value has been judged. */
static Salvaged what_is_left(const Rebuild* rebuild, StoredValue* value, Datum field,
                             const Column* column) {
  if (has_fixed_size(column)) {
    Datum room = 0;
    return (Salvaged){.bytes = as_bytea(fixed_field_bytes(field, column, &room), column->size)};
  }
  const bool has_header = value_open(value_create(), field);
  if (has_header && (!is_in_chunks(field, column) || rebuild->chunks.map.page != NULL)) {
    return salvage_value(value);
  }
  return (Salvaged){0};
}

static void examine_field(Rebuild* rebuild, OldRow* row, const Column* column) {
  const int at = column->number - 1;
  if (row->nulls[at] || is_plainly_sound_field(row->fields[at], column, rebuild->scratch)) return;
  StoredValue* value = value_create();
  const Verdict verdict = old_chunks_judge(&rebuild->chunks, value, &row->fields[at], column);
  if (!is_damaged(&verdict)) {
    if (row->fields[at] == row->stored[at]) value_destroy(value);
    return;
  }
  SavedItem* loss = palloc(sizeof *loss);
  *loss = (SavedItem){.source = row->table,
                      .place = row->place,
                      .detail = verdict.damage,
                      .value = what_is_left(rebuild, value, row->stored[at], column)};
  loss->place.column = column;
  if (is_in_chunks(row->stored[at], column)) loss->place.value_id = value->header.value_id;
  row->losses = lappend(row->losses, loss);
  row->lost[at] = row->nulls[at] = true;
}

static void print_row(void* argument) {
  OldRow* row = argument;
  TupleDesc columns = RelationGetDescr(row->table);
  const Datum record =
      heap_copy_tuple_as_datum(heap_form_tuple(columns, row->fields, row->nulls), columns);
  row->text = MemoryContextStrdup(row->memory, OidOutputFunctionCall(F_RECORD_OUT, record));
}

/* A row that can't be printed has no text. Its values are still in the copy, or in the page and the
 * chunks that are saved with a removed row. */
static void save_row(Rebuild* rebuild, OldRow* row, bool is_kept, const char* fault) {
  run_and_roll_back(print_row, row, row->table->rd_rel->relowner);
  if (fault != NULL) {
    save_item(rebuild->saved,
              (SavedItem){row->table, row->place, "removed row", fault, row->text, .piece = 0});
  }
  ListCell* each = NULL;
  foreach (each, row->losses) {
    SavedItem* loss = lfirst(each);
    const int at = loss->place.column->number - 1;
    const bool is_generated = TupleDescAttr(RelationGetDescr(row->table), at)->attgenerated;
    loss->action = !is_kept         ? "removed row"
                   : is_generated   ? "generated again"
                   : row->nulls[at] ? "set to null"
                                    : "set to empty";
    loss->row_text = row->text;
    save_item(rebuild->saved, *loss);
  }
}

/* A wrong length shows only some fields later, so those before may be garbage as well. The server's
 * output functions must not be given any that we can't check. */
static void forget_unchecked_fields(const Rebuild* rebuild, OldRow* row) {
  ListCell* each = NULL;
  foreach (each, rebuild->columns) {
    const Column* column = lfirst(each);
    row->nulls[column->number - 1] |= column->rule.kind == ANY_BYTES && column->shape == NULL;
  }
}

/* The copy has no dropped values, and forgets the defaults that stand for columns added later. */
static void complete_fields(Rebuild* rebuild, OldRow* row, int stored_count) {
  TupleDesc columns = RelationGetDescr(row->table);
  for (int i = 0; i < columns->natts; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(columns, i);
    if (i >= stored_count) row->stored[i] = getmissingattr(columns, i + 1, &row->nulls[i]);
    if (column->attisdropped && column->attlen == -1 && !row->nulls[i]) {
      old_chunks_settle(&rebuild->chunks, row->stored[i]);
    }
    row->nulls[i] |= column->attisdropped;
    row->fields[i] = row->nulls[i] ? 0 : row->stored[i];
    row->lost[i] = false;
  }
}

static void insert_row(Rebuild* rebuild, OldRow* row) {
  HeapTuple tuple = heap_form_tuple(RelationGetDescr(row->table), row->fields, row->nulls);
  /* Frozen, or a transaction that began earlier would find the table empty. */
  heap_insert(rebuild->copy, tuple, GetCurrentCommandId(true),
              HEAP_INSERT_SKIP_FSM | HEAP_INSERT_FROZEN, rebuild->insertion);
  ListCell* each = NULL;
  foreach (each, rebuild->columns) {
    const Column* column = lfirst(each);
    const int at = column->number - 1;
    if (has_fixed_size(column) || row->nulls[at] || row->lost[at]) continue;
    old_chunks_settle(&rebuild->chunks, row->stored[at]);
  }
  ++rebuild->kept_rows;
  rebuild->lost_values += list_length(row->losses);
}

/* Returns whether the row is kept. */
static bool copy_row(Rebuild* rebuild, const HeapPage* page, Place place) {
  if (page->states[place.ctid.ip_posid] == ROW_DAMAGED) {
    save_item(rebuild->saved, (SavedItem){rebuild->table, place, "removed row",
                                          page->faults[place.ctid.ip_posid], .piece = 0});
    return false;
  }
  OldRow row;
  row.table = rebuild->table;
  row.place = place;
  row.losses = NIL;
  row.memory = CurrentMemoryContext;
  row.text = NULL;
  const Split split = heap_page_fields(page, place.ctid.ip_posid, row.stored, row.nulls);
  if (split.at_later_pointer) {
    refuse_repair(row.table, psprintf("in row %s, %s", ctid_text(&place), split_fault(split)),
                  "Use the files with the server that wrote them. If that was this one, the row is "
                  "damaged: remove it with heap_force_kill() of pg_surgery.");
  }
  complete_fields(rebuild, &row, split.stored_count);
  if (split.bad != 0) forget_unchecked_fields(rebuild, &row);
  ListCell* column = NULL;
  foreach (column, rebuild->columns) examine_field(rebuild, &row, lfirst(column));

  const bool is_kept =
      split.bad == 0 &&
      (row.losses == NIL || find_stand_ins(row.table, row.lost, row.fields, row.nulls));
  if (split.bad != 0 || row.losses != NIL) save_row(rebuild, &row, is_kept, split_fault(split));
  if (is_kept) insert_row(rebuild, &row);
  return is_kept;
}

static void copy_page(Rebuild* rebuild, HeapPage* page, BlockNumber number) {
  const char* fault = heap_page_read(page, number);
  if (fault != NULL && page->item_count == 0) {
    require_garbage_page(rebuild->table, number, fault);
    ++rebuild->lost_pages;
    return;
  }
  const uint64 earlier_losses = rebuild->lost_rows + rebuild->lost_values;
  Place place = {.has_ctid = true};
  for (int item = FirstOffsetNumber; item <= page->item_count; ++item) {
    ItemPointerSet(&place.ctid, number, item);
    const RowState state = page->states[item];
    if (state == ROW_STATUS_UNKNOWN) refuse_unknown_status(page->table, &place, page->faults[item]);
    if (state != ROW_VISIBLE && state != ROW_DAMAGED) continue;
    MemoryContext callers = MemoryContextSwitchTo(rebuild->row_memory);
    if (!copy_row(rebuild, page, place)) ++rebuild->lost_rows;
    MemoryContextSwitchTo(callers);
    MemoryContextReset(rebuild->row_memory);
  }
  if (rebuild->lost_rows + rebuild->lost_values > earlier_losses) {
    fault = "the page has a row that was changed or removed";
  }
  if (fault != NULL) save_page(rebuild->saved, rebuild->table, number, page->copy.data, fault);
}

static void copy_pages(Rebuild* rebuild, Snapshot snapshot) {
  HeapPage* page = heap_page_create(rebuild->table, snapshot);
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz page", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  const BlockNumber count = RelationGetNumberOfBlocks(rebuild->table);
  for (BlockNumber number = 0; number < count; ++number) {
    copy_page(rebuild, page, number);
    MemoryContextReset(memory);
  }
  MemoryContextSwitchTo(callers);
}

void rebuild_table(SavedTable* saved, Relation table) {
  CheckTableNotInUse(table, "pglz_repair");
  TransferPredicateLocksToHeapRelation(table);
  const Oid toast_id = table->rd_rel->reltoastrelid;
  /* VACUUM takes a TOAST table without its owner's lock. */
  Relation toast_table = OidIsValid(toast_id) ? table_open(toast_id, AccessExclusiveLock) : NULL;
  /* The transaction's own snapshot may be older than some rows. */
  PushCopiedSnapshot(GetLatestSnapshot());
  save_bad_pages(saved, table);
  Rebuild rebuild = {.saved = saved,
                     .table = table,
                     .chunks = old_chunks_scan(saved, toast_table, GetActiveSnapshot()),
                     .columns = readable_columns(table, checked_column),
                     .scratch = value_create(),
                     .row_memory = AllocSetContextCreate(CurrentMemoryContext, "pglz row",
                                                         ALLOCSET_DEFAULT_SIZES)};
  const Oid copy = compat_make_new_heap(table);
  rebuild.copy = table_open(copy, AccessExclusiveLock);
  rebuild.insertion = GetBulkInsertState();
  copy_pages(&rebuild, GetActiveSnapshot());
  FreeBulkInsertState(rebuild.insertion);
  old_chunks_save_rest(saved, &rebuild.chunks);

  const char* name = quoted_name(table);
  const Oid id = RelationGetRelid(table);
  const char persistence = table->rd_rel->relpersistence;
  if (toast_table != NULL) table_close(toast_table, NoLock);
  table_close(rebuild.copy, NoLock);
  table_close(table, NoLock);
  compat_swap_heaps(id, copy, persistence);
  PopActiveSnapshot();
  CommandCounterIncrement();
  ereport(NOTICE, errmsg("rebuilt %s with " UINT64_FORMAT " rows: replaced " UINT64_FORMAT
                         " damaged values, removed " UINT64_FORMAT " rows and " UINT64_FORMAT
                         " unreadable pages",
                         name, rebuild.kept_rows, rebuild.lost_values, rebuild.lost_rows,
                         rebuild.lost_pages));
}

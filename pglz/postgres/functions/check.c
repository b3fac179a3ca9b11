/* pglz_check.
 *
 * For a caller who may see everything, it reads the pages itself, and so gets past bad ones. For
 * any other, the rows come from a query, so that the server decides what may be seen. */
#include "functions/check.h"

#include <access/detoast.h>
#include <access/sysattr.h>
#include <access/table.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/chunk_search.h"
#include "functions/field.h"
#include "functions/heap_page.h"
#include "functions/size_limits.h"
#include "functions/toast_index.h"
#include "guard.h"

typedef struct Cell {
  Place place;
  Datum datum;
} Cell;

enum { MAX_CELLS = 512 };

typedef struct Check {
  Findings* findings;
  ChunkSearch search;
  /* The TOAST tables whose index has been walked, and those of them where it must not be used. */
  List* walked;
  List* unsafe;
  List* columns;
  List* limits;
  /* The values that wait to be judged, from `next` on. */
  Cell cells[MAX_CELLS];
  int cell_count;
  int next;
  /* For one value after another, and for all that judging one of them allocates. */
  StoredValue* value;
  MemoryContext value_memory;
  MemoryContext scratch;
  /* Holds all of this. */
  MemoryContext memory;
} Check;

static void renew_value(Check* check) {
  MemoryContextReset(check->value_memory);
  MemoryContext callers = MemoryContextSwitchTo(check->value_memory);
  check->value = value_create();
  MemoryContextSwitchTo(callers);
}

/* Stops at the first value that isn't sound. One guard serves all that come before. */
static void pass_sound_cells(void* argument) {
  Check* check = argument;
  for (; check->next < check->cell_count; ++check->next) {
    const Cell* cell = &check->cells[check->next];
    MemoryContextReset(CurrentMemoryContext);
    const Column* column = cell->place.column;
    if (has_fixed_size(column) || judge_header(check->value, cell->datum).damage != NULL ||
        judge_open_field(check->value, column).damage != NULL) {
      break;
    }
  }
}

static void examine(Check* check, const Cell* cell) {
  StoredValue* value = value_create();
  const bool external = is_in_chunks(cell->datum, cell->place.column);
  const bool has_header = external && judge_header(value, cell->datum).damage == NULL;
  const Verdict verdict = judge_field(value, cell->datum, cell->place.column);
  if (verdict.damage == NULL) return;
  Place place = cell->place;
  if (external) place.value_id = value->header.value_id;
  if (has_header && verdict.status != LIBPGLZ_OK) {
    chunk_search_add(&check->search, &place, value, verdict.damage);
  } else {
    report_verdict(check->findings, &place, &verdict);
  }
}

static void judge_cells(Check* check) {
  MemoryContext callers = MemoryContextSwitchTo(check->scratch);
  for (check->next = 0; check->next < check->cell_count; ++check->next) {
    if (run_guarded(pass_sound_cells, check) != NULL) renew_value(check);
    if (check->next < check->cell_count) examine(check, &check->cells[check->next]);
    MemoryContextReset(check->scratch);
  }
  check->cell_count = 0;
  MemoryContextSwitchTo(callers);
}

static bool may_use_index(Check* check, Oid table, Oid toast_table) {
  /* A query gives the rows of one table after another. */
  if (check->walked == NIL || llast_oid(check->walked) != toast_table) {
    MemoryContext callers = MemoryContextSwitchTo(check->memory);
    const bool is_new = !list_member_oid(check->walked, toast_table);
    const char* hazard = is_new ? toast_index_hazard(toast_table) : NULL;
    check->walked = lappend_oid(list_delete_oid(check->walked, toast_table), toast_table);
    if (hazard != NULL) {
      check->unsafe = lappend_oid(check->unsafe, toast_table);
      const char* name = quote_qualified_identifier(
          get_namespace_name(get_rel_namespace(toast_table)), get_rel_name(toast_table));
      report_finding(check->findings, &(Place){.table = table}, DAMAGED_INDEX,
                     psprintf("in the TOAST table's index, %s; REINDEX TABLE %s", hazard, name), 0);
    }
    MemoryContextSwitchTo(callers);
  }
  return !list_member_oid(check->unsafe, toast_table);
}

/* Returns whether the value goes straight to the search, because its index is unsafe. */
static bool bypasses_index(Check* check, Place place, Datum datum) {
  StoredValue* value = check->value;
  if (!is_in_chunks(datum, place.column) || !value_open(value, datum) ||
      !has_toast_table(&value->header) ||
      may_use_index(check, place.table, value->header.table_id)) {
    return false;
  }
  place.value_id = value->header.value_id;
  chunk_search_add(&check->search, &place, value, NULL);
  return true;
}

/* The datum must stay alive until judge_cells(). */
static void add_cell(Check* check, const Place* row, const Column* column, Datum datum) {
  MemoryContext callers = MemoryContextSwitchTo(check->scratch);
  const bool is_sound = is_plainly_sound_field(datum, column, check->value);
  MemoryContextSwitchTo(callers);
  MemoryContextReset(check->scratch);
  if (is_sound) return;
  Place place = *row;
  place.column = column;
  if (bypasses_index(check, place, datum)) return;
  if (check->cell_count == MAX_CELLS) judge_cells(check);
  check->cells[check->cell_count++] = (Cell){place, datum};
}

static void check_row(Check* check, const HeapPage* page, Place place) {
  Datum fields[MaxHeapAttributeNumber];
  bool nulls[MaxHeapAttributeNumber];
  const Split split = heap_page_fields(page, place.ctid.ip_posid, fields, nulls);
  place.described = described_by_row(place.table, fields, nulls);
  ListCell* each = NULL;
  foreach (each, check->columns) {
    const Column* column = lfirst(each);
    if (!nulls[column->number - 1]) add_cell(check, &place, column, fields[column->number - 1]);
    if (column->number == split.bad) place.column = column;
  }
  if (split.bad != 0) {
    report_finding(check->findings, &place, split.at_later_pointer ? NOT_CHECKED : DAMAGED_ROW,
                   split_fault(split), 0);
    return;
  }
  check_dumped_size(check->findings, check->columns, place, fields, nulls);
  /* This may read values, through the index. */
  if (check->unsafe == NIL) check_size_limits(check->findings, check->limits, place, fields, nulls);
}

static void check_page(Check* check, HeapPage* page, BlockNumber number) {
  Place place = {.table = RelationGetRelid(page->table), .has_ctid = true};
  ItemPointerSetBlockNumber(&place.ctid, number);
  const char* fault = heap_page_read(page, number);
  if (fault != NULL) report_finding(check->findings, &place, UNREADABLE_PAGE, fault, 0);
  for (int item = FirstOffsetNumber; item <= page->item_count; ++item) {
    place.ctid.ip_posid = item;
    const RowState state = page->states[item];
    if (state == ROW_VISIBLE) check_row(check, page, place);
    if (page->faults[item] != NULL) {
      report_finding(check->findings, &place, state == ROW_DAMAGED ? DAMAGED_ROW : UNKNOWN_STATUS,
                     page->faults[item], 0);
    }
  }
  judge_cells(check);
}

static void check_pages(Check* check, Relation table) {
  HeapPage* page = heap_page_create(table, GetActiveSnapshot());
  BlockNumber count = 0;
  const char* fault = heap_page_count(table, &count);
  const Place place = {.table = RelationGetRelid(table)};
  if (fault != NULL) report_finding(check->findings, &place, UNREADABLE_PAGE, fault, 0);
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz page", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  for (BlockNumber number = 0; number < count; ++number) {
    check_page(check, page, number);
    MemoryContextReset(memory);
  }
  MemoryContextSwitchTo(callers);
}

/* Each row has its table, its ctid, and then the columns. */
static void check_query_rows(void* context, const SPITupleTable* rows) {
  Check* check = context;
  Datum fields[MaxTupleAttributeNumber];
  bool nulls[MaxTupleAttributeNumber];
  for (uint64 i = 0; i < rows->numvals; ++i) {
    heap_deform_tuple(rows->vals[i], rows->tupdesc, fields, nulls);
    Place place = {.table = nulls[0] ? InvalidOid : DatumGetObjectId(fields[0]),
                   .has_ctid = !nulls[1]};
    if (place.has_ctid) place.ctid = *(ItemPointer)DatumGetPointer(fields[1]);
    for (int n = 0; n < list_length(check->columns); ++n) {
      if (!nulls[2 + n]) add_cell(check, &place, list_nth(check->columns, n), fields[2 + n]);
    }
  }
  judge_cells(check);
}

/* Checks the rows of `member`, or of all members if that is invalid. */
static void check_by_query(Check* check, Relation table, Oid member) {
  const Oid id = RelationGetRelid(table);
  check->columns = readable_columns(table, checked_column);
  StringInfo query = makeStringInfo();
  appendStringInfo(
      query, "SELECT %s, %s",
      has_column_privilege(id, TableOidAttributeNumber, ACL_SELECT) ? "tableoid" : "NULL",
      has_column_privilege(id, SelfItemPointerAttributeNumber, ACL_SELECT) ? "ctid" : "NULL");
  ListCell* each = NULL;
  foreach (each, check->columns) {
    appendStringInfo(query, ", %s", quote_identifier(NameStr(((Column*)lfirst(each))->name)));
  }
  appendStringInfo(query, " FROM %s", quoted_name(table));
  if (OidIsValid(member)) {
    appendStringInfo(query, " WHERE tableoid OPERATOR(pg_catalog.=) '%u'", member);
  }
  for_each_rows(query->data, check_query_rows, check);
}

/* The right to read a parent reaches only those columns of a child that the parent has too. */
static List* member_columns(Relation root, Relation member) {
  const bool may_read_member = may_read_all(member);
  List* columns = NIL;
  for (int number = 1; number <= RelationGetNumberOfAttributes(member); ++number) {
    Column* column = checked_column(member, number);
    if (column == NULL) continue;
    if (may_read_member || get_attnum(RelationGetRelid(root), NameStr(column->name)) > 0) {
      columns = lappend(columns, column);
    } else {
      warn_of_hidden_column(member, column);
    }
  }
  return columns;
}

/* Switches to a memory context of its own, until check_end(). */
static Check* check_begin(Findings* findings) {
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz table", ALLOCSET_DEFAULT_SIZES);
  MemoryContextSwitchTo(memory);
  Check* check = palloc0(sizeof *check);
  check->findings = findings;
  check->memory = memory;
  check->search = chunk_search_create(findings);
  check->value_memory = AllocSetContextCreate(memory, "pglz reader", ALLOCSET_DEFAULT_SIZES);
  check->scratch = AllocSetContextCreate(memory, "pglz verdict", ALLOCSET_DEFAULT_SIZES);
  renew_value(check);
  return check;
}

static void check_end(Check* check) {
  chunk_search_flush(&check->search);
  MemoryContextSwitchTo(MemoryContextGetParent(check->memory));
  MemoryContextDelete(check->memory);
}

void check_member(Findings* findings, Relation root, Relation member) {
  Check* check = check_begin(findings);
  if (!has_own_rows(member)) {
    if (member->rd_rel->relkind != RELKIND_PARTITIONED_TABLE) {
      ereport(WARNING, errmsg("skipping \"%s\": this session can't read its files",
                              RelationGetRelationName(member)));
    }
  } else if (is_heap(member)) {
    check->columns = member_columns(root, member);
    check->limits = may_read_all(member) ? size_limits(member) : NIL;
    check_pages(check, member);
  } else {
    check_by_query(check, may_read_all(member) ? member : root, RelationGetRelid(member));
  }
  check_end(check);
}

/* Each member is locked only meanwhile, so that any number fit the server's table of locks. */
static void check_family(Findings* findings, Relation root) {
  const List* family = table_family(RelationGetRelid(root), NoLock);
  ListCell* id = NULL;
  foreach (id, family) {
    Relation member = try_table_open(lfirst_oid(id), AccessShareLock);
    if (member == NULL) continue;
    check_member(findings, root, member);
    table_close(member, AccessShareLock);
  }
}

static void add_result(void* results, const Place* place, Fault fault, const char* detail,
                       Datum missing_chunks) {
  Row row = {0};
  row_add(&row, OidIsValid(place->table), ObjectIdGetDatum(place->table));
  add_place(&row, place);
  row_add_text(&row, fault_name(fault));
  row_add_text(&row, detail);
  row_add(&row, missing_chunks != 0, missing_chunks);
  row_set_add(results, &row);
}

PG_FUNCTION_INFO_V1(pglz_sql_check);
Datum pglz_sql_check(PG_FUNCTION_ARGS) {
  require_argument(fcinfo, 0, "table");
  Findings findings = {add_result, row_set_begin(fcinfo)};
  Relation table = open_table(table_or_its_owner(PG_GETARG_OID(0)), ACL_SELECT, AccessShareLock);
  SPI_connect();
  if (may_read_all(table)) {
    check_family(&findings, table);
  } else {
    warn_of_hidden_rows(table);
    Check* check = check_begin(&findings);
    check_by_query(check, table, InvalidOid);
    check_end(check);
  }
  SPI_finish();
  table_close(table, AccessShareLock);
  return (Datum)0;
}

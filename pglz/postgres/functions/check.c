/* pglz_check.
 *
 * For a caller who may see everything, it reads the pages itself, and so gets past bad ones. For
 * any other, the rows come from a query, so that the server decides what may be seen. */
#include "functions/chunk_search.h"

#include <access/sysattr.h>
#include <access/table.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/heap_page.h"
#include "functions/size_limits.h"
#include "guard.h"
#include "verdict.h"

typedef struct Cell {
  Place place;
  Datum datum;
} Cell;

enum { MAX_CELLS = 512 };

typedef struct Check {
  ReturnSetInfo* results;
  ChunkSearch search;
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
    if (judge_header(check->value, cell->datum).damage != NULL ||
        judge_open_value(check->value, &cell->place.column->rule).damage != NULL) {
      break;
    }
  }
}

static void examine(Check* check, const Cell* cell) {
  StoredValue* value = value_create();
  const bool has_header = judge_header(value, cell->datum).damage == NULL;
  const Verdict verdict = judge_value(value, cell->datum, &cell->place.column->rule);
  if (verdict.damage == NULL) return;
  const bool external = value->header.form == LIBPGLZ_FORM_EXTERNAL;
  Place place = cell->place;
  if (external) place.value_id = value->header.value_id;
  if (has_header && external && verdict.status != LIBPGLZ_OK) {
    chunk_search_add(&check->search, &place, value, verdict.damage);
  } else {
    report_finding(check->results, &place, verdict.undecodable ? NOT_CHECKED : DAMAGED_VALUE,
                   verdict.damage, 0);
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

/* The datum must stay alive until judge_cells(). */
static void add_cell(Check* check, const Place* row, const Column* column, Datum datum) {
  if (is_plainly_sound(datum, &column->rule)) return;
  if (check->cell_count == MAX_CELLS) judge_cells(check);
  Cell* cell = &check->cells[check->cell_count++];
  *cell = (Cell){*row, datum};
  cell->place.column = column;
}

static void check_row(Check* check, const HeapPage* page, Place place) {
  Datum fields[MaxHeapAttributeNumber];
  bool nulls[MaxHeapAttributeNumber];
  const AttrNumber bad = heap_page_fields(page, place.ctid.ip_posid, fields, nulls);
  ListCell* each = NULL;
  foreach (each, check->columns) {
    const Column* column = lfirst(each);
    if (!nulls[column->number - 1]) add_cell(check, &place, column, fields[column->number - 1]);
    if (column->number == bad) place.column = column;
  }
  if (bad == 0) {
    check_size_limits(check->results, check->limits, place, fields, nulls);
    return;
  }
  report_finding(check->results, &place, DAMAGED_ROW,
                 psprintf("the row can't be split into fields from column %d on", bad), 0);
}

static void check_page(Check* check, HeapPage* page, BlockNumber number) {
  Place place = {.table = RelationGetRelid(page->table), .has_ctid = true};
  ItemPointerSetBlockNumber(&place.ctid, number);
  const char* fault = heap_page_read(page, number);
  if (fault != NULL) report_finding(check->results, &place, UNREADABLE_PAGE, fault, 0);
  for (int item = FirstOffsetNumber; item <= page->item_count; ++item) {
    place.ctid.ip_posid = item;
    if (page->visible[item]) check_row(check, page, place);
    if (page->faults[item] != NULL) {
      report_finding(check->results, &place, DAMAGED_ROW, page->faults[item], 0);
    }
  }
  judge_cells(check);
}

static void check_pages(Check* check, Relation table) {
  HeapPage* page = heap_page_create(table, GetActiveSnapshot());
  BlockNumber count = 0;
  const char* fault = heap_page_count(page, &count);
  const Place place = {.table = RelationGetRelid(table)};
  if (fault != NULL) report_finding(check->results, &place, UNREADABLE_PAGE, fault, 0);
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
  check->columns = readable_columns(table);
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
    Column* column = compressible_column(member, number);
    if (column == NULL) continue;
    if (may_read_member || get_attnum(RelationGetRelid(root), NameStr(column->name)) > 0) {
      columns = lappend(columns, column);
    } else {
      warn_of_hidden_column(member, column);
    }
  }
  return columns;
}

/* It is locked only meanwhile, so that any number of members fit the server's table of locks. */
static void check_member(Check* check, Relation root, Oid id) {
  Relation member = try_table_open(id, AccessShareLock);
  if (member == NULL) return;
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz table", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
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
    check_by_query(check, may_read_all(member) ? member : root, id);
  }
  chunk_search_flush(&check->search);
  table_close(member, AccessShareLock);
  MemoryContextSwitchTo(callers);
  MemoryContextDelete(memory);
}

PG_FUNCTION_INFO_V1(pglz_sql_check);
Datum pglz_sql_check(PG_FUNCTION_ARGS) {
  require_argument(fcinfo, 0, "table");
  ReturnSetInfo* results = row_set_begin(fcinfo);
  Relation table = open_table(PG_GETARG_OID(0), ACL_SELECT, AccessShareLock);
  SPI_connect();
  Check* check = palloc0(sizeof *check);
  check->results = results;
  check->search = chunk_search_create(results);
  check->value_memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz reader", ALLOCSET_DEFAULT_SIZES);
  check->scratch =
      AllocSetContextCreate(CurrentMemoryContext, "pglz verdict", ALLOCSET_DEFAULT_SIZES);
  renew_value(check);

  if (may_read_all(table)) {
    const List* family = table_family(RelationGetRelid(table), NoLock);
    ListCell* member = NULL;
    foreach (member, family) check_member(check, table, lfirst_oid(member));
  } else {
    warn_of_hidden_rows(table);
    check_by_query(check, table, InvalidOid);
    chunk_search_flush(&check->search);
  }
  SPI_finish();
  table_close(table, AccessShareLock);
  return (Datum)0;
}

#include "functions/size_limits.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <access/itup.h>
#include <access/relation.h>
#include <catalog/pg_am.h>
#include <nodes/nodeFuncs.h>
#include <utils/memutils.h>

#include "functions/compression.h"

/* The most that a GiST or BRIN page keeps for itself at its end. */
enum { INDEX_PAGE_TRAILER = 16 };

/* A column's copy in a row or an index entry. */
typedef struct Copy {
  const FormData_pg_attribute* source;
  /* Null if it has a fixed size. */
  const Column* column;
  char storage;
} Copy;

typedef struct SizeLimit {
  /* Null for the table's own page. */
  const char* index;
  /* For the fields, without the header. */
  size_t room;
  List* copies;
} SizeLimit;

static void add_copy(SizeLimit* limit, Relation table, AttrNumber number, char storage) {
  Copy* copy = palloc(sizeof *copy);
  *copy = (Copy){TupleDescAttr(RelationGetDescr(table), number - 1),
                 compressible_column(table, number), storage};
  if (!copy->source->attisdropped) limit->copies = lappend(limit->copies, copy);
}

/* Finds a column that an expression may return untouched, as COALESCE does. */
static bool find_passed_column(Node* node, AttrNumber* column) {
  if (node == NULL) return false;
  switch (nodeTag(node)) {
    case T_Var:
      *column = ((const Var*)node)->varattno;
      return *column > 0;
    case T_CaseExpr:
    case T_CaseWhen:
    case T_CoalesceExpr:
    case T_CoerceToDomain:
    case T_List:
    case T_MinMaxExpr:
    case T_NullIfExpr:
    case T_RelabelType:
      return expression_tree_walker(node, find_passed_column, column);
    default:
      return false;
  }
}

/* B-trees and BRIN hold their keys as they are, and GiST its INCLUDE columns. */
static SizeLimit index_limit(Relation table, Relation index) {
  const Oid kind = index->rd_rel->relam;
  const size_t entry =
      kind == BTREE_AM_OID ? compat_max_btree_entry() : MaxHeapTupleSize - INDEX_PAGE_TRAILER;
  /* A BRIN entry has a least and a greatest value. */
  SizeLimit limit = {pstrdup(RelationGetRelationName(index)),
                     (entry - sizeof(IndexTupleData)) / (kind == BRIN_AM_OID ? 2 : 1), NIL};
  const List* expressions = RelationGetIndexExpressions(index);
  for (int i = 0, next_expression = 0; i < index->rd_index->indnatts; ++i) {
    AttrNumber number = index->rd_index->indkey.values[i];
    if (number == 0 && !find_passed_column(list_nth(expressions, next_expression++), &number)) {
      continue;
    }
    const FormData_pg_attribute* held = TupleDescAttr(RelationGetDescr(index), i);
    if (kind == BTREE_AM_OID || (kind == GIST_AM_OID && i >= index->rd_index->indnkeyatts) ||
        (kind == BRIN_AM_OID &&
         held->atttypid == TupleDescAttr(RelationGetDescr(table), number - 1)->atttypid)) {
      add_copy(&limit, table, number, held->attstorage);
    }
  }
  return limit;
}

static SizeLimit page_limit(Relation table) {
  SizeLimit limit = {NULL, MaxHeapTupleSize - MAXALIGN(SizeofHeapTupleHeader), NIL};
  for (int number = 1; number <= RelationGetNumberOfAttributes(table); ++number) {
    add_copy(&limit, table, number, TupleDescAttr(RelationGetDescr(table), number - 1)->attstorage);
  }
  return limit;
}

/* A row's other values move to the TOAST table until it fits. */
static bool must_fit(const SizeLimit* limit, const Copy* copy) {
  return copy->column != NULL && (limit->index != NULL || copy->storage == TYPSTORAGE_PLAIN);
}

static List* add_if_affected(List* limits, SizeLimit limit) {
  ListCell* copy = NULL;
  foreach (copy, limit.copies) {
    if (must_fit(&limit, lfirst(copy))) {
      return lappend(limits, memcpy(palloc(sizeof limit), &limit, sizeof limit));
    }
  }
  return limits;
}

List* size_limits(Relation table) {
  List* limits = add_if_affected(NIL, page_limit(table));
  const List* indexes = RelationGetIndexList(table);
  ListCell* id = NULL;
  foreach (id, indexes) {
    Relation index = try_relation_open(lfirst_oid(id), AccessShareLock);
    if (index == NULL) continue;
    limits = add_if_affected(limits, index_limit(table, index));
    relation_close(index, AccessShareLock);
  }
  return limits;
}

typedef enum Moment { NOW, IN_DUMP, RESTORED } Moment;

/* A damaged value counts as empty: it is a fault of another kind. */
static size_t size_as_restored_key(const Copy* copy, Datum datum) {
  struct varlena* plain = sound_plain_value(value_create(), datum, &copy->column->rule);
  if (plain == NULL) return 0;
  const Datum compressed =
      toast_compress_datum(PointerGetDatum(plain), copy->source->attcompression);
  return VARSIZE(compressed != 0 ? DatumGetPointer(compressed) : (Pointer)plain);
}

static size_t copy_size(const SizeLimit* limit, const Copy* copy, Datum datum, Moment moment) {
  if (copy->column == NULL) return copy->source->attlen;
  const struct varlena* stored = (const struct varlena*)DatumGetPointer(datum);
  if (!must_fit(limit, copy)) return Min(VARSIZE_ANY(stored), TOAST_POINTER_SIZE);
  if (moment == NOW) return limit->index != NULL ? stored_size_of(stored) : VARSIZE_ANY(stored);
  const size_t size = is_toasted(datum) ? toast_raw_datum_size(datum) : VARSIZE_ANY(stored);
  const bool compresses = copy->storage == TYPSTORAGE_EXTENDED || copy->storage == TYPSTORAGE_MAIN;
  return moment == RESTORED && compresses && size > TOAST_INDEX_TARGET
             ? size_as_restored_key(copy, datum)
             : size;
}

static bool fits(const SizeLimit* limit, const Datum* fields, const bool* nulls, Moment moment) {
  size_t size = 0;
  ListCell* each = NULL;
  foreach (each, limit->copies) {
    const Copy* copy = lfirst(each);
    const int at = copy->source->attnum - 1;
    if (nulls[at]) continue;
    const size_t length = copy_size(limit, copy, fields[at], moment);
    const bool is_short = copy->column != NULL && length <= VARATT_SHORT_MAX;
    size = (is_short ? size : att_align_nominal(size, copy->source->attalign)) + length;
  }
  return size <= limit->room;
}

static void check_limit(Findings* findings, const SizeLimit* limit, Place place,
                        const Datum* fields, const bool* nulls) {
  /* The cheap tests come first. What doesn't fit now isn't in the index, which may be partial. */
  if (fits(limit, fields, nulls, IN_DUMP) || !fits(limit, fields, nulls, NOW)) return;
  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz size limit", ALLOCSET_DEFAULT_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(memory);
  const List* culprits = fits(limit, fields, nulls, RESTORED) ? NIL : limit->copies;
  const char* holder =
      limit->index != NULL ? psprintf("index \"%s\"", limit->index) : "a page with STORAGE PLAIN";
  ListCell* each = NULL;
  foreach (each, culprits) {
    const Copy* copy = lfirst(each);
    const int at = copy->source->attnum - 1;
    if (nulls[at] || !must_fit(limit, copy) || !is_toasted(fields[at])) continue;
    place.column = copy->column;
    report_finding(findings, &place, NOT_RESTORABLE,
                   psprintf("the value is sound, but fits %s only as it is stored now", holder), 0);
  }
  MemoryContextSwitchTo(callers);
  MemoryContextDelete(memory);
}

void check_size_limits(Findings* findings, const List* limits, Place place, const Datum* fields,
                       const bool* nulls) {
  ListCell* limit = NULL;
  foreach (limit, limits) check_limit(findings, lfirst(limit), place, fields, nulls);
}

void check_dumped_size(Findings* findings, const List* columns, Place place, const Datum* fields,
                       const bool* nulls) {
  uint64 total = 0;
  ListCell* each = NULL;
  foreach (each, columns) {
    const Column* column = lfirst(each);
    const int at = column->number - 1;
    if (nulls[at] || !is_in_chunks(fields[at], column)) continue;
    const size_t size =
        least_dumped_size(&column->rule, toast_raw_datum_size(fields[at]) - VARHDRSZ);
    if (size > MAX_DUMPED_SIZE) return;
    total += size;
  }
  if (total <= MAX_DUMPED_SIZE) return;
  report_finding(findings, &place, NOT_RESTORABLE,
                 "pg_dump can't print the row, as its text would pass 1 GB", 0);
}

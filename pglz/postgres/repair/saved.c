#include "repair/saved.h"

#include <access/heapam.h>
#include <access/table.h>
#include <access/xact.h>
#include <catalog/heap.h>
#include <catalog/namespace.h>
#include <catalog/pg_am.h>
#include <catalog/pg_type.h>
#include <catalog/toasting.h>
#include <commands/defrem.h>

#include "functions/row.h"

/* So that the table dumps whatever it holds: pg_dump can't print a bytea of 512 MB. */
enum { PIECE_SIZE = 64 << 20 };

static TupleDesc saved_columns(void) {
  static const struct {
    const char* name;
    Oid type;
  } columns[] = {{"relation", TEXTOID},         {"row_ctid", TIDOID},
                 {"column_name", NAMEOID},      {"value_id", INT8OID},
                 {"action", TEXTOID},           {"detail", TEXTOID},
                 {"saved_row", TEXTOID},        {"piece", INT4OID},
                 {"bytes", BYTEAOID},           {"unknown", INT4MULTIRANGEOID},
                 {"suspect", INT4MULTIRANGEOID}};
  TupleDesc description = CreateTemplateTupleDesc(lengthof(columns));
  for (size_t i = 0; i < lengthof(columns); ++i) {
    TupleDescInitEntry(description, (AttrNumber)(i + 1), columns[i].name, columns[i].type, -1, 0);
  }
  return compat_finish_columns(description);
}

/* Always a new one, since an old one could have another owner, or triggers. It isn't made by SQL,
 * so that no event trigger fires and no default privilege lets others read it. */
static Relation create_table(const SavedTable* saved) {
  const char* name = ChooseRelationName(saved->name, NULL, "salvaged", saved->schema, false);
  const char persistence =
      isTempNamespace(saved->schema) ? RELPERSISTENCE_TEMP : RELPERSISTENCE_PERMANENT;
  const bool uses_default_privileges = false;
  const Oid id = heap_create_with_catalog(
      name, saved->schema, InvalidOid, InvalidOid, InvalidOid, InvalidOid, GetUserId(),
      HEAP_TABLE_AM_OID, saved_columns(), NIL, RELKIND_RELATION, persistence, false, false,
      ONCOMMIT_NOOP, (Datum)0, uses_default_privileges, false, false, InvalidOid, NULL);
  CommandCounterIncrement();
  NewRelationCreateToastTable(id, (Datum)0);
  return table_open(id, AccessExclusiveLock);
}

bytea* as_bytea(const char* bytes, size_t size) {
  bytea* result = palloc(VARHDRSZ + size);
  SET_VARSIZE(result, VARHDRSZ + size);
  memcpy(VARDATA(result), bytes, size);
  return result;
}

static void insert_piece(Relation table, const SavedItem* item, const bytea* bytes) {
  Row row = {0};
  row_add_text(&row, quoted_name(item->source));
  add_place(&row, &item->place);
  row_add_text(&row, item->action);
  row_add_text(&row, item->detail);
  row_add_text(&row, item->row_text);
  row_add_integer(&row, bytes != NULL, item->piece);
  row_add(&row, bytes != NULL, PointerGetDatum(bytes));
  row_add(&row, item->value.unknown != 0, item->value.unknown);
  row_add(&row, item->value.suspect != 0, item->value.suspect);
  HeapTuple tuple = heap_form_tuple(RelationGetDescr(table), row.values, row.nulls);
  /* A subscriber to all tables would stop at one that it doesn't have. */
  heap_insert(table, tuple, GetCurrentCommandId(true), HEAP_INSERT_NO_LOGICAL, NULL);
  heap_freetuple(tuple);
}

void save_item(SavedTable* saved, SavedItem item) {
  if (saved->table == NULL) saved->table = create_table(saved);
  const bytea* bytes = item.value.bytes;
  const size_t size = bytes != NULL ? VARSIZE(bytes) - VARHDRSZ : 0;
  if (size <= PIECE_SIZE) {
    insert_piece(saved->table, &item, bytes);
    return;
  }
  for (size_t offset = 0; offset < size; offset += PIECE_SIZE, ++item.piece) {
    bytea* piece = as_bytea(VARDATA(bytes) + offset, Min(PIECE_SIZE, size - offset));
    insert_piece(saved->table, &item, piece);
    pfree(piece);
  }
}

void save_page(SavedTable* saved, Relation source, BlockNumber number, const char* page,
               const char* detail) {
  bytea* bytes = as_bytea(page, BLCKSZ);
  SavedItem item = {.source = source,
                    .place.has_ctid = true,
                    .action = "saved page",
                    .detail = detail,
                    .value.bytes = bytes};
  ItemPointerSetBlockNumber(&item.place.ctid, number);
  save_item(saved, item);
  pfree(bytes);
}

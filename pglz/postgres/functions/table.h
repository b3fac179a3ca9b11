/* What the functions that take a table share: opening it, the caller's rights, and queries. */
#ifndef PGLZ_POSTGRES_TABLE_H
#define PGLZ_POSTGRES_TABLE_H

#include "compat.h"

#include <executor/spi.h>
#include <utils/rel.h>

#include "contents.h"

typedef struct Column {
  NameData name;
  AttrNumber number;
  /* As in pg_attribute. */
  int16 size;
  bool by_value;
  ContentRule rule;
  /* Null unless field.h has more to check than the rule. */
  const struct Shape* shape;
} Column;

static inline bool has_fixed_size(const Column* column) {
  return column->size > 0;
}

/* Whether the field, which isn't null, is a pointer to chunks. */
static inline bool is_in_chunks(Datum field, const Column* column) {
  return !has_fixed_size(column) && VARATT_IS_EXTERNAL(DatumGetPointer(field));
}

Column* describe_column(const FormData_pg_attribute* attribute);

/* Raises an error for a null argument, which would otherwise look like "nothing to report". */
void require_argument(FunctionCallInfo fcinfo, int number, const char* name);

/* The table that a TOAST table belongs to, since the server's errors name only that one. Any other
 * relation stands for itself. */
Oid table_or_its_owner(Oid relation);

/* Raises an error unless it is a table or materialized view, and the caller has each of
 * `privileges` on at least one column. */
Relation open_table(Oid table, AclMode privileges, LOCKMODE lock);

bool has_column_privilege(Oid table, AttrNumber column, AclMode privilege);

/* Whether a query that names the table would give the caller all its rows and columns. */
bool may_read_all(Relation table);

/* Whether this session can read rows from its files. A partitioned table has none. */
bool has_own_rows(Relation table);

/* 0 unless it has rows of its own. The caller has locked it. */
BlockNumber page_count_of(Oid table);

/* The OIDs of the table and of all its partitions or children, in ascending order. The lock on
 * each stays until the transaction ends. */
List* table_family(Oid table, LOCKMODE lock);

/* Null if the column is dropped or has a fixed size. */
Column* compressible_column(Relation table, AttrNumber number);

/* So that nobody takes the answer for part of a table to be that for all of it. */
void warn_of_hidden_column(Relation table, const Column* column);
void warn_of_hidden_rows(Relation table);

/* Of the columns that `describe` gives, those that the caller may read. A warning names the rest.
 */
List* readable_columns(Relation table, Column* (*describe)(Relation table, AttrNumber number));

/* With its schema, and quoted for use in a query. */
char* quoted_name(Relation table);

/* Runs a query as the caller, under the active snapshot, and passes on its rows a few at a time.
 * Values keep their stored form. The caller has connected to SPI. */
void for_each_rows(const char* query, void (*take)(void* context, const SPITupleTable* rows),
                   void* context);

#endif

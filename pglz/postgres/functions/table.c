#include "functions/table.h"

#include <access/genam.h>
#include <access/relation.h>
#include <access/xlog.h>
#include <catalog/objectaddress.h>
#include <catalog/pg_inherits.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>

enum { ROWS_PER_FETCH = 256 };

void require_argument(FunctionCallInfo fcinfo, int number, const char* name) {
  if (!PG_ARGISNULL(number)) return;
  ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the %s must not be null", name));
}

static bool has_table_privilege(Oid table, AclMode privilege) {
  return pg_class_aclcheck(table, GetUserId(), privilege) == ACLCHECK_OK;
}

bool has_column_privilege(Oid table, AttrNumber column, AclMode privilege) {
  return has_table_privilege(table, privilege) ||
         pg_attribute_aclcheck(table, column, GetUserId(), privilege) == ACLCHECK_OK;
}

static void require_privilege(Oid table, AclMode privilege) {
  if (has_table_privilege(table, privilege) ||
      pg_attribute_aclcheck_all(table, GetUserId(), privilege, ACLMASK_ANY) == ACLCHECK_OK) {
    return;
  }
  aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(table)),
                 get_rel_name(table));
}

Oid table_or_its_owner(Oid relation) {
  if (get_rel_relkind(relation) != RELKIND_TOASTVALUE) return relation;
  ScanKeyData key;
  ScanKeyInit(&key, Anum_pg_class_reltoastrelid, BTEqualStrategyNumber, F_OIDEQ,
              ObjectIdGetDatum(relation));
  Relation catalog = relation_open(RelationRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 1, &key);
  HeapTuple row = systable_getnext(scan);
  const Oid owner = row != NULL ? ((Form_pg_class)GETSTRUCT(row))->oid : relation;
  systable_endscan(scan);
  relation_close(catalog, AccessShareLock);
  return owner;
}

Relation open_table(Oid table, AclMode privileges, LOCKMODE lock) {
  /* Before the lock, which could hold others up. */
  if (privileges & ACL_SELECT) require_privilege(table, ACL_SELECT);
  if (privileges & ACL_UPDATE) require_privilege(table, ACL_UPDATE);
  Relation opened = relation_open(table, lock);
  /* A table that is given by its OID has not been looked up in its schema. */
  if (!compat_may_use_schema(RelationGetNamespace(opened))) {
    aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SCHEMA,
                   get_namespace_name(RelationGetNamespace(opened)));
  }
  const char kind = opened->rd_rel->relkind;
  if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE && kind != RELKIND_MATVIEW) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("\"%s\" is not a table or materialized view", RelationGetRelationName(opened)));
  }
  return opened;
}

bool may_read_all(Relation table) {
  const Oid id = RelationGetRelid(table);
  return has_table_privilege(id, ACL_SELECT) &&
         compat_may_use_schema(RelationGetNamespace(table)) &&
         check_enable_rls(id, InvalidOid, true) != RLS_ENABLED;
}

bool has_own_rows(Relation table) {
  return RELKIND_HAS_STORAGE(table->rd_rel->relkind) && !RELATION_IS_OTHER_TEMP(table) &&
         (RelationIsPermanent(table) || !RecoveryInProgress());
}

BlockNumber page_count_of(Oid table) {
  Relation opened = relation_open(table, NoLock);
  const BlockNumber count = has_own_rows(opened) ? RelationGetNumberOfBlocks(opened) : 0;
  relation_close(opened, NoLock);
  return count;
}

List* table_family(Oid table, LOCKMODE lock) {
  List* family = find_all_inheritors(table, lock, NULL);
  list_sort(family, list_oid_cmp);
  return family;
}

Column* describe_column(const FormData_pg_attribute* attribute) {
  Column* column = palloc(sizeof *column);
  *column = (Column){.name = attribute->attname,
                     .number = attribute->attnum,
                     .size = attribute->attlen,
                     .by_value = attribute->attbyval,
                     .rule = content_rule(attribute->atttypid, attribute->atttypmod)};
  return column;
}

Column* compressible_column(Relation table, AttrNumber number) {
  const FormData_pg_attribute* attribute = TupleDescAttr(RelationGetDescr(table), number - 1);
  return attribute->attisdropped || attribute->attlen != -1 ? NULL : describe_column(attribute);
}

void warn_of_hidden_column(Relation table, const Column* column) {
  ereport(WARNING, errmsg("skipping column \"%s\" of \"%s\": permission denied",
                          NameStr(column->name), RelationGetRelationName(table)));
}

void warn_of_hidden_rows(Relation table) {
  if (check_enable_rls(RelationGetRelid(table), InvalidOid, false) != RLS_ENABLED) return;
  ereport(WARNING, errmsg("skipping any rows of \"%s\" that row security hides",
                          RelationGetRelationName(table)));
}

List* readable_columns(Relation table, Column* (*describe)(Relation table, AttrNumber number)) {
  List* columns = NIL;
  for (int number = 1; number <= RelationGetNumberOfAttributes(table); ++number) {
    Column* column = describe(table, number);
    if (column == NULL) continue;
    if (has_column_privilege(RelationGetRelid(table), number, ACL_SELECT)) {
      columns = lappend(columns, column);
    } else {
      warn_of_hidden_column(table, column);
    }
  }
  return columns;
}

char* quoted_name(Relation table) {
  return quote_qualified_identifier(get_namespace_name(RelationGetNamespace(table)),
                                    RelationGetRelationName(table));
}

void for_each_rows(const char* query, void (*take)(void* context, const SPITupleTable* rows),
                   void* context) {
  Portal cursor =
      SPI_cursor_open_with_args(NULL, query, 0, NULL, NULL, NULL, true, CURSOR_OPT_NO_SCROLL);
  for (bool more = true; more;) {
    SPI_cursor_fetch(cursor, true, ROWS_PER_FETCH);
    SPITupleTable* rows = SPI_tuptable;
    more = rows->numvals == ROWS_PER_FETCH;
    take(context, rows);
    SPI_freetuptable(rows);
  }
  SPI_cursor_close(cursor);
}

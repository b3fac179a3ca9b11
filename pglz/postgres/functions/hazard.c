#include "functions/hazard.h"

#include <access/genam.h>
#include <access/sysattr.h>
#include <access/table.h>
#include <catalog/catalog.h>
#include <optimizer/optimizer.h>
#include <parser/parse_coerce.h>
#include <rewrite/rewriteHandler.h>
#include <utils/lsyscache.h>

/* An expression may return its argument as it is, still compressed. */
static bool uses_column(Node* expression, AttrNumber column) {
  Bitmapset* used = NULL;
  pull_varattnos(expression, 1, &used);
  const AttrNumber whole_row = 0;
  return bms_is_member(column - FirstLowInvalidHeapAttributeNumber, used) ||
         bms_is_member(whole_row - FirstLowInvalidHeapAttributeNumber, used);
}

/* As a key, an INCLUDE column or in an expression. A predicate stores nothing. */
static bool index_holds(Oid id, AttrNumber column) {
  Relation index = index_open(id, AccessShareLock);
  bool holds = uses_column((Node*)RelationGetIndexExpressions(index), column);
  for (int i = 0; i < index->rd_index->indnatts; ++i) {
    holds |= index->rd_index->indkey.values[i] == column;
  }
  index_close(index, AccessShareLock);
  return holds;
}

static const char* size_limit(Relation table, AttrNumber column) {
  const char storage = TupleDescAttr(RelationGetDescr(table), column - 1)->attstorage;
  if (storage == TYPSTORAGE_PLAIN || storage == TYPSTORAGE_MAIN) {
    return psprintf("has STORAGE %s in \"%s\"", storage == TYPSTORAGE_PLAIN ? "PLAIN" : "MAIN",
                    RelationGetRelationName(table));
  }
  const List* indexes = RelationGetIndexList(table);
  ListCell* index = NULL;
  foreach (index, indexes) {
    if (index_holds(lfirst_oid(index), column)) {
      return psprintf("is part of index \"%s\"", get_rel_name(lfirst_oid(index)));
    }
  }
  return NULL;
}

/* Only where the bytes mean the same. A tsvector that is made from text is no copy of it. */
static bool may_be_copy(Oid source, Oid target) {
  Oid function = InvalidOid;
  return find_coercion_pathway(target, source, COERCION_EXPLICIT, &function) ==
             COERCION_PATH_RELABELTYPE ||
         (TypeCategory(source) == TYPCATEGORY_STRING && TypeCategory(target) == TYPCATEGORY_STRING);
}

static const char* limit_of_generated_column(Relation table, AttrNumber source) {
  for (int number = 1; number <= RelationGetNumberOfAttributes(table); ++number) {
    const FormData_pg_attribute* column = TupleDescAttr(RelationGetDescr(table), number - 1);
    if (column->attisdropped || !column->attgenerated || column->attlen != -1) continue;
    const Oid source_type = TupleDescAttr(RelationGetDescr(table), source - 1)->atttypid;
    if (!may_be_copy(getBaseType(source_type), getBaseType(column->atttypid)) ||
        !uses_column(build_column_default(table, number), source)) {
      continue;
    }
    const char* limit = size_limit(table, number);
    if (limit != NULL) {
      return psprintf("feeds generated column \"%s\", which %s", NameStr(column->attname), limit);
    }
  }
  return NULL;
}

const char* hazard_in_table(Relation table, const char* column) {
  const AttrNumber number = get_attnum(RelationGetRelid(table), column);
  if (number <= 0) return NULL;
  if (IsSystemRelation(table)) return "it belongs to a system catalog";
  if (table->rd_rel->relkind == RELKIND_MATVIEW) return "it belongs to a materialized view";
  if (TupleDescAttr(RelationGetDescr(table), number - 1)->attgenerated) return "it is generated";
  const char* limit = size_limit(table, number);
  if (limit == NULL) limit = limit_of_generated_column(table, number);
  return limit != NULL ? psprintf("it %s, so a dump could become unrestorable", limit) : NULL;
}

const char* hazard_in_family(Oid table, const char* column) {
  const List* family = table_family(table);
  ListCell* each = NULL;
  foreach (each, family) {
    Relation member = table_open(lfirst_oid(each), NoLock);
    const char* hazard = hazard_in_table(member, column);
    table_close(member, NoLock);
    if (hazard != NULL) return hazard;
  }
  return NULL;
}

/* pglz_repair. It checks each member of the table's family without holding anyone up, and then
 * locks and rebuilds only those that have damage. All of it is one transaction. */
#include "functions/check.h"

#include <access/table.h>
#include <catalog/catalog.h>
#include <catalog/partition.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>

#include "functions/heap_page.h"
#include "repair/foreign_keys.h"
#include "repair/rebuild.h"
#include "repair/survey.h"

typedef struct Diagnosis {
  Relation table;
  MemoryContext memory;
  /* The first damage, and the first fault of a value that is left as it is. */
  const char* damage;
  const char* left;
  uint64 left_count;
} Diagnosis;

static void note_finding(void* context, const Place* place, Fault fault, const char* detail,
                         Datum missing_chunks) {
  (void)missing_chunks;
  Diagnosis* diagnosis = context;
  if (fault == UNKNOWN_STATUS) refuse_unknown_status(diagnosis->table, place, detail);
  const bool is_left = fault == NOT_RESTORABLE || fault == NOT_CHECKED;
  diagnosis->left_count += is_left;
  const char** first = is_left ? &diagnosis->left : &diagnosis->damage;
  if (*first == NULL) *first = MemoryContextStrdup(diagnosis->memory, detail);
}

static bool has_bad_files(Relation table) {
  if (has_bad_pages(table)) return true;
  if (!OidIsValid(table->rd_rel->reltoastrelid)) return false;
  Relation toast_table = table_open(table->rd_rel->reltoastrelid, AccessShareLock);
  const bool is_bad = has_bad_pages(toast_table);
  table_close(toast_table, AccessShareLock);
  return is_bad;
}

static void require_rebuildable(Relation table, const char* damage) {
  if (IsSystemRelation(table)) {
    refuse_repair(table, damage,
                  "A system catalog is never rebuilt. pglz_check() gives the cure for statistics, "
                  "views and rules. For the rest, restore a backup.");
  }
  if (table->rd_rel->relkind == RELKIND_MATVIEW) {
    refuse_repair(table, damage, "REFRESH MATERIALIZED VIEW makes its rows again.");
  }
  if (!is_heap(table)) refuse_repair(table, damage, "Only a table of type heap can be rebuilt.");
}

/* Returns null for a table without damage. */
static const char* diagnose(Oid id) {
  Relation table = try_table_open(id, AccessShareLock);
  if (table == NULL) return NULL;
  Diagnosis diagnosis = {.table = table, .memory = CurrentMemoryContext};
  Findings findings = {note_finding, &diagnosis};
  check_member(&findings, table, table);
  if (diagnosis.damage == NULL && has_own_rows(table) && is_heap(table) && has_bad_files(table)) {
    diagnosis.damage = "it has a page or file that the server refuses";
  }
  if (diagnosis.left != NULL) {
    ereport(WARNING,
            errmsg("left " UINT64_FORMAT " values of %s as they are, since they may be sound",
                   diagnosis.left_count, quoted_name(table)),
            errdetail("For the first, %s.", diagnosis.left),
            errhint("A dump or its restore may fail until you change them. pglz_check() lists "
                    "them."));
  }
  table_close(table, AccessShareLock);
  return diagnosis.damage;
}

/* Returns whether it had damage. */
static bool repair_member(SavedTable* saved, Oid id) {
  const char* damage = diagnose(id);
  if (damage == NULL) return false;
  /* A catalog must not be locked just to be refused. */
  Relation table = table_open(id, IsCatalogRelationOid(id) ? AccessShareLock : AccessExclusiveLock);
  require_rebuildable(table, damage);
  rebuild_table(saved, table);
  return true;
}

/* No page may turn empty unseen, and a saved row must read back the same in any session. */
static void use_safe_settings(void) {
  static const char* const settings[][2] = {{"zero_damaged_pages", "off"},
                                            {"DateStyle", "ISO"},
                                            {"IntervalStyle", "postgres"},
                                            {"extra_float_digits", "3"}};
  for (size_t i = 0; i < lengthof(settings); ++i) {
    set_config_option(settings[i][0], settings[i][1], PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                      true, 0, false);
  }
}

static void report_end(const SavedTable* saved, bool had_damage) {
  if (saved->table != NULL) {
    ereport(NOTICE, errmsg("what was taken out is saved in %s", quoted_name(saved->table)));
  } else {
    ereport(NOTICE, errmsg("%s", had_damage ? "nothing was lost" : "found no damage"));
  }
}

PG_FUNCTION_INFO_V1(pglz_sql_repair);
Datum pglz_sql_repair(PG_FUNCTION_ARGS) {
  require_argument(fcinfo, 0, "table");
  PreventCommandIfReadOnly("pglz_repair");
  /* A saved page shows deleted rows and dropped columns. */
  if (!superuser()) {
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("only a superuser may repair a table"));
  }
  const int settings_level = NewGUCNestLevel();
  use_safe_settings();
  SPI_connect();
  PushActiveSnapshot(GetTransactionSnapshot());
  Relation root = open_table(table_or_its_owner(PG_GETARG_OID(0)), ACL_SELECT, AccessShareLock);
  const Oid id = RelationGetRelid(root);
  SavedTable saved = {pstrdup(RelationGetRelationName(root)), RelationGetNamespace(root), NULL};
  const List* ancestors = root->rd_rel->relispartition ? get_partition_ancestors(id) : NIL;
  const List* family = table_family(id, NoLock);
  table_close(root, AccessShareLock);

  MemoryContext memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz repair", ALLOCSET_DEFAULT_SIZES);
  bool had_damage = false;
  ListCell* member = NULL;
  foreach (member, family) {
    MemoryContext callers = MemoryContextSwitchTo(memory);
    had_damage |= repair_member(&saved, lfirst_oid(member));
    MemoryContextSwitchTo(callers);
    MemoryContextReset(memory);
  }
  report_end(&saved, had_damage);
  if (saved.table != NULL) table_close(saved.table, NoLock);
  /* Rows can be lost without a trace, as with a page of zeros. */
  warn_of_dangling_keys(list_concat_copy(family, ancestors));
  PopActiveSnapshot();
  SPI_finish();
  AtEOXact_GUC(false, settings_level);
  PG_RETURN_VOID();
}

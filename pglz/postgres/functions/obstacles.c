#include "functions/obstacles.h"

#include <catalog/catalog.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <rewrite/prs2lock.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>

static bool is_generated(Relation table, AttrNumber column) {
  return column > 0 && TupleDescAttr(RelationGetDescr(table), column - 1)->attgenerated;
}

const char* why_not_updatable(Relation table, const char* column) {
  if (IsSystemRelation(table)) return "it belongs to a system catalog";
  if (table->rd_rel->relkind == RELKIND_MATVIEW) return "it belongs to a materialized view";
  return is_generated(table, get_attnum(RelationGetRelid(table), column)) ? "it is generated"
                                                                          : NULL;
}

/* Rules have the same four states as triggers, under other names. */
static bool is_enabled(char state) {
  const bool is_replica = SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA;
  return state == TRIGGER_FIRES_ALWAYS ||
         state == (is_replica ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ON_ORIGIN);
}

/* These do nothing while the keys stay the same. `tgisinternal` can't tell them, because version 14
 * sets it for a partition's copy of any trigger. */
static bool enforces_key(const Trigger* trigger) {
  return RI_FKey_trigger_type(trigger->tgfoid) != RI_TRIGGER_NONE ||
         trigger->tgfoid == F_UNIQUE_KEY_RECHECK;
}

/* For UPDATE OF. A generated column counts as set when one that it depends on is. */
static bool watches(const Trigger* trigger, Relation table, AttrNumber column) {
  for (int i = 0; i < trigger->tgnattr; ++i) {
    if (trigger->tgattr[i] == column || is_generated(table, trigger->tgattr[i])) return true;
  }
  return trigger->tgnattr == 0;
}

const char* fired_by_update(Relation table, const char* column) {
  const AttrNumber number = get_attnum(RelationGetRelid(table), column);
  for (int i = 0; table->trigdesc != NULL && i < table->trigdesc->numtriggers; ++i) {
    const Trigger* trigger = &table->trigdesc->triggers[i];
    if (TRIGGER_FOR_UPDATE(trigger->tgtype) && is_enabled(trigger->tgenabled) &&
        !enforces_key(trigger) && watches(trigger, table, number)) {
      return psprintf("trigger \"%s\" of \"%s\"", trigger->tgname, RelationGetRelationName(table));
    }
  }
  for (int i = 0; table->rd_rules != NULL && i < table->rd_rules->numLocks; ++i) {
    const RewriteRule* rule = table->rd_rules->rules[i];
    if (rule->event == CMD_UPDATE && is_enabled(rule->enabled)) {
      return psprintf("a rule of \"%s\"", RelationGetRelationName(table));
    }
  }
  return NULL;
}

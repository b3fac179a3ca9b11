#include "functions/findings.h"

#include <catalog/pg_rewrite.h>
#include <catalog/pg_statistic.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>

const char* fault_name(Fault fault) {
  static const char* const names[] = {
      [UNREADABLE_PAGE] = "unreadable page", [DAMAGED_ROW] = "damaged row",
      [DAMAGED_INDEX] = "damaged index",     [MISSING_CHUNKS] = "missing chunks",
      [DAMAGED_VALUE] = "damaged value",     [UNKNOWN_STATUS] = "unknown status",
      [NOT_RESTORABLE] = "not restorable",   [NOT_CHECKED] = "not checked"};
  return names[fault];
}

const char* ctid_text(const Place* place) {
  return DatumGetCString(DirectFunctionCall1(tidout, PointerGetDatum(&place->ctid)));
}

void add_place(Row* row, const Place* place) {
  row_add(row, place->has_ctid, PointerGetDatum(&place->ctid));
  row_add(row, place->column != NULL,
          place->column != NULL ? NameGetDatum(&place->column->name) : 0);
  row_add(row, place->value_id != 0, Int64GetDatum((int64)place->value_id));
}

Oid described_by_row(Oid table, const Datum* fields, const bool* nulls) {
  const AttrNumber column = table == StatisticRelationId ? Anum_pg_statistic_starelid
                            : table == RewriteRelationId ? Anum_pg_rewrite_ev_class
                                                         : InvalidAttrNumber;
  return column > 0 && !nulls[column - 1] ? DatumGetObjectId(fields[column - 1]) : InvalidOid;
}

/* A view whose rule is damaged can't be opened, not even to drop or replace it. No literal has the
 * type of a rule's tree, but every view's condition is an empty one. */
static const char* with_cure(const Place* place, const char* detail) {
  const char* bare_name = get_rel_name(place->described);
  if (bare_name == NULL) return detail;
  const char* name = quote_qualified_identifier(
      get_namespace_name(get_rel_namespace(place->described)), bare_name);
  if (place->table == StatisticRelationId) {
    return psprintf(
        "%s; these are only statistics: DELETE FROM pg_catalog.pg_statistic WHERE "
        "starelid = %u; ANALYZE %s",
        detail, place->described, name);
  }
  return psprintf(
      "%s; empty this rule of %s, and then CREATE OR REPLACE the view or rule from its "
      "source: UPDATE pg_catalog.pg_rewrite SET (ev_qual, ev_action) = (SELECT ev_qual, "
      "ev_qual FROM pg_catalog.pg_rewrite WHERE ev_type = '1' LIMIT 1) WHERE ctid = "
      "'%s'",
      detail, name, ctid_text(place));
}

void report_finding(Findings* findings, const Place* place, Fault fault, const char* detail,
                    Datum missing_chunks) {
  if (OidIsValid(place->described) && (fault == MISSING_CHUNKS || fault == DAMAGED_VALUE)) {
    detail = with_cure(place, detail);
  }
  findings->take(findings->context, place, fault, detail, missing_chunks);
}

void report_verdict(Findings* findings, const Place* place, const Verdict* verdict) {
  const Fault fault = verdict->undecodable ? NOT_CHECKED
                      : verdict->is_intact ? NOT_RESTORABLE
                                           : DAMAGED_VALUE;
  report_finding(findings, place, fault, verdict->damage, 0);
}

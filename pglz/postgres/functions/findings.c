#include "functions/findings.h"

void report_finding(ReturnSetInfo* results, const Place* place, Fault fault, const char* detail,
                    Datum missing_chunks) {
  static const char* const names[] = {[UNREADABLE_PAGE] = "unreadable page",
                                      [DAMAGED_ROW] = "damaged row",
                                      [DAMAGED_INDEX] = "damaged index",
                                      [MISSING_CHUNKS] = "missing chunks",
                                      [DAMAGED_VALUE] = "damaged value",
                                      [NOT_CHECKED] = "not checked",
                                      [TOO_LARGE_TO_RESTORE] = "too large to restore"};
  Row row = {0};
  row_add(&row, OidIsValid(place->table), ObjectIdGetDatum(place->table));
  row_add(&row, place->has_ctid, PointerGetDatum(&place->ctid));
  row_add(&row, place->column != NULL,
          place->column != NULL ? NameGetDatum(&place->column->name) : 0);
  row_add(&row, place->value_id != 0, Int64GetDatum((int64)place->value_id));
  row_add_text(&row, names[fault]);
  row_add_text(&row, detail);
  row_add(&row, missing_chunks != 0, missing_chunks);
  row_set_add(results, &row);
}

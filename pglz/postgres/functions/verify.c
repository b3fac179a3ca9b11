/* pglz_verify. */
#include "verdict.h"

#include "functions/row.h"
#include "functions/stored_form.h"

PG_FUNCTION_INFO_V1(pglz_sql_verify);
Datum pglz_sql_verify(PG_FUNCTION_ARGS) {
  const ContentRule rule = stored_argument_rule(fcinfo);
  StoredValue* value = value_create();
  const Verdict verdict = judge_value(value, PG_GETARG_DATUM(0), &rule);
  value_destroy(value);

  Row row = {0};
  row_add(&row, !verdict.undecodable, BoolGetDatum(verdict.damage == NULL));
  row_add_text(&row, verdict.damage);
  row_add_integer(&row, verdict.position != NOT_KNOWN, verdict.position);
  row_add_integer(&row, verdict.valid_size != NOT_KNOWN, verdict.valid_size);
  return row_finish(&row, fcinfo);
}

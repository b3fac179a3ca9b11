/* pglz_verify. */
#include "verdict.h"

#include <nodes/nodeFuncs.h>

#include "functions/row.h"
#include "functions/stored_form.h"

/* The argument as it was written: a domain reaches the function relabelled as its base type. */
static const Node* written_argument(FunctionCallInfo fcinfo) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (!IsA(call, FuncExpr)) return NULL;
  const Node* argument = linitial(((const FuncExpr*)call)->args);
  while (IsA(argument, RelabelType) &&
         ((const RelabelType*)argument)->relabelformat == COERCE_IMPLICIT_CAST) {
    argument = (const Node*)((const RelabelType*)argument)->arg;
  }
  return argument;
}

PG_FUNCTION_INFO_V1(pglz_sql_verify);
Datum pglz_sql_verify(PG_FUNCTION_ARGS) {
  const Oid type = stored_argument_type(fcinfo);
  const Node* argument = written_argument(fcinfo);
  const ContentRule rule = argument != NULL ? content_rule(exprType(argument), exprTypmod(argument))
                                            : content_rule(type, -1);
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

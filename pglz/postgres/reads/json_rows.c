#include "reads/json_rows.h"

#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>

#include "reads/json_writer.h"

/* The site has one writer for each argument. */
static JsonWriter* writer_for(FunctionCallInfo fcinfo, int argument) {
  Site* site = site_of(fcinfo);
  if (unlikely(site->state == NULL)) {
    MemoryContext memory = site->function.fn_mcxt;
    JsonWriter* writers = MemoryContextAllocZero(memory, PG_NARGS() * sizeof *writers);
    /* The elements of a VARIADIC array are left to the server. */
    const bool has_types = !get_fn_expr_variadic(fcinfo->flinfo);
    for (int i = 0; i < PG_NARGS() && has_types; ++i) {
      json_writer_prepare(&writers[i], get_fn_expr_argtype(fcinfo->flinfo, i), site->user, memory);
    }
    site->state = writers;
  }
  return (JsonWriter*)site->state + argument;
}

static bool is_ours(FunctionCallInfo fcinfo, int argument) {
  return !PG_ARGISNULL(argument) &&
         is_worth_writing(writer_for(fcinfo, argument), PG_GETARG_DATUM(argument));
}

/* 0 to leave it to the server. */
static Datum argument_as_json(FunctionCallInfo fcinfo, int argument) {
  if (!is_ours(fcinfo, argument)) return 0;
  StringInfoData json;
  start_text(&json, raw_size_of(PG_GETARG_DATUM(argument)));
  if (append_json(&json, writer_for(fcinfo, argument), PG_GETARG_DATUM(argument))) {
    return finish_text(&json);
  }
  pfree(json.data);
  return 0;
}

Datum print_jsonb_argument(PG_FUNCTION_ARGS) {
  Site* site = site_of(fcinfo);
  Whole whole = whole_plain(site->user, &site->hints[0], PG_GETARG_DATUM(0));
  StringInfoData printed;
  start_text(&printed, bytes_of(whole.datum).size);
  printed.len = 0;
  const bool fits = append_jsonb(&printed, bytes_of(whole.datum)) && append_byte(&printed, '\0');
  whole_release(&whole);
  if (fits) PG_RETURN_CSTRING(printed.data);
  pfree(printed.data);
  return site->original(fcinfo);
}

Datum convert_to_json(PG_FUNCTION_ARGS) {
  const Datum json = argument_as_json(fcinfo, 0);
  return json != 0 ? json : site_of(fcinfo)->original(fcinfo);
}

/* The server's function keeps the state, and writes what goes before the value. It is given a null,
 * whose place our text then takes. */
Datum aggregate_json(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  const int last = PG_NARGS() - 1;
  if (!is_ours(fcinfo, last)) return site->original(fcinfo);
  const bool is_first = PG_ARGISNULL(0);
  fcinfo->args[last].isnull = true;
  const Datum state = site->original(fcinfo);
  fcinfo->args[last].isnull = false;

  StringInfo json = compat_aggregated_json(state);
  json->len -= (int)strlen("null");
  Assert(strcmp(json->data + json->len, "null") == 0);
  JsonWriter* writer = writer_for(fcinfo, last);
  if (site->kind == JSON_AGGREGATE && writer->kind == WRITES_ROW && !is_first) {
    appendStringInfoString(json, "\n ");
  }
  const int start = json->len;
  if (!append_json(json, writer, PG_GETARG_DATUM(last))) {
    json->len = start;
    const Bytes servers = bytes_of(json_by_server(writer, PG_GETARG_DATUM(last)));
    appendBinaryStringInfo(json, servers.data, (int)servers.size);
  }
  json->data[json->len] = '\0';
  return state;
}

/* The server's function gets our text as an argument of type json, which it copies as it is. It
 * learns the types from the expression that calls it, so that is replaced too. */
Datum build_json(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  /* An object's keys are the server's. */
  const int stride = site->kind == JSON_BUILD_OBJECT ? 2 : 1;
  int argument = stride - 1;
  while (argument < PG_NARGS() &&
         !(is_ours(fcinfo, argument) && is_large(PG_GETARG_DATUM(argument)))) {
    argument += stride;
  }
  if (argument >= PG_NARGS() || !IsA(site->function.fn_expr, FuncExpr)) {
    return site->original(fcinfo);
  }

  FuncExpr expression = *(const FuncExpr*)site->function.fn_expr;
  expression.args = list_copy(expression.args);
  FmgrInfo function = site->function;
  function.fn_expr = (Node*)&expression;
  function.fn_extra = NULL;
  function.fn_mcxt = CurrentMemoryContext;
  FunctionCallInfo call = palloc(SizeForFunctionCallInfo(PG_NARGS()));
  memcpy(call, fcinfo, SizeForFunctionCallInfo(PG_NARGS()));
  call->flinfo = &function;
  for (; argument < PG_NARGS(); argument += stride) {
    const Datum json = argument_as_json(fcinfo, argument);
    if (json == 0) continue;
    call->args[argument].value = json;
    lfirst(list_nth_cell(expression.args, argument)) = makeNullConst(JSONOID, -1, InvalidOid);
  }
  const Datum result = site->original(call);
  fcinfo->isnull = call->isnull;
  return result;
}

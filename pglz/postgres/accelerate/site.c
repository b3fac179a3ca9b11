#include "accelerate/site.h"

#include <nodes/primnodes.h>
#include <port/pg_bitutils.h>
#include <utils/lsyscache.h>

Datum call_with(FunctionCallInfo fcinfo, int argument, Datum value) {
  /* The executor sets a constant argument only once. */
  const Datum given = fcinfo->args[argument].value;
  fcinfo->args[argument].value = value;
  const Datum result = site_of(fcinfo)->original(fcinfo);
  fcinfo->args[argument].value = given;
  return result;
}

/* A site without a function of the catalog passes a document on. */
static bool returns_varlena(const Site* site) {
  const Oid function = site->function.fn_oid;
  return !OidIsValid(function) || get_typlen(get_func_rettype(function)) == -1;
}

/* Decodes the first of `arguments`, and holds it while it does the same for the rest. */
static Datum call_decoding(FunctionCallInfo fcinfo, uint64 arguments) {
  Site* site = site_of(fcinfo);
  if (arguments == 0) return site->original(fcinfo);
  const int index = pg_rightmost_one_pos64(arguments);
  const uint64 rest = arguments & (arguments - 1);
  const Datum stored = PG_GETARG_DATUM(index);
  /* A function of any type frees its own copy early, so ours is an extra for the cache to cover. */
  if (PG_ARGISNULL(index) || !is_toasted(stored) ||
      (site->kind == READS_ANY && raw_size_of(stored) >= cache_limit())) {
    return call_decoding(fcinfo, rest);
  }

  Whole whole = whole_if_quicker(site->user, &site->hints[index % lengthof(site->hints)], stored);
  fcinfo->args[index].value = whole.datum;
  const Datum result = call_decoding(fcinfo, rest);
  fcinfo->args[index].value = stored;
  /* A function may return its argument, whose buffer the next row will use. */
  if (whole.entry != NULL && !fcinfo->isnull && cached_contains(whole.entry, result) &&
      returns_varlena(site)) {
    return cache_release_keeping(whole.entry, result);
  }
  whole_release(&whole);
  return result;
}

Datum call_on_whole(PG_FUNCTION_ARGS) {
  return call_decoding(fcinfo, site_of(fcinfo)->arguments);
}

/* Such a function copies a plain argument, so ours is an extra that only the cache may cover. */
bool gains_in_first_call(FunctionCallInfo fcinfo) {
  return fcinfo->flinfo->fn_extra == NULL && is_costly(PG_GETARG_DATUM(0)) &&
         raw_size_of(PG_GETARG_DATUM(0)) < cache_limit();
}

Datum call_on_whole_once(PG_FUNCTION_ARGS) {
  return gains_in_first_call(fcinfo) ? call_on_whole(fcinfo) : site_of(fcinfo)->original(fcinfo);
}

static Datum if_first_is_toasted(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  return unlikely(is_toasted(PG_GETARG_DATUM(0))) ? site->read(fcinfo) : site->original(fcinfo);
}

static Datum if_first_is_large(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  return unlikely(is_large(PG_GETARG_DATUM(0))) ? site->read(fcinfo) : site->original(fcinfo);
}

static Datum if_any_is_toasted(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  for (uint64 left = site->arguments; left != 0; left &= left - 1) {
    const NullableDatum* argument = &fcinfo->args[pg_rightmost_one_pos64(left)];
    if (unlikely(!argument->isnull && is_toasted(argument->value))) return site->read(fcinfo);
  }
  return site->original(fcinfo);
}

bool takes_result(const FmgrInfo* function) {
  const Node* call = function->fn_expr;
  if (call == NULL || !(IsA(call, OpExpr) || IsA(call, FuncExpr))) return false;
  const List* given =
      IsA(call, OpExpr) ? ((const OpExpr*)call)->args : ((const FuncExpr*)call)->args;
  const Node* first = given != NIL ? linitial(given) : NULL;
  return first != NULL &&
         (IsA(first, OpExpr) || IsA(first, FuncExpr) || IsA(first, SubscriptingRef));
}

void site_init(Site* site, const FmgrInfo* function, ReadKind kind, Gate gate, CacheUser* user) {
  site->function = *function;
  site->original = function->fn_addr;
  site->kind = kind;
  site->user = user;
  SET_VARTAG_EXTERNAL(site->received.header, VARTAG_INDIRECT);
  const bool reads_only_first = site->arguments == 1;
  if (gate == IF_TOASTED) {
    site->function.fn_addr =
        reads_only_first && function->fn_strict ? if_first_is_toasted : if_any_is_toasted;
  } else {
    site->function.fn_addr = gate == IF_LARGE ? if_first_is_large : site->read;
  }
  user->reader_count += !reads_only_first || !takes_result(function);
}

static Datum call_diverted(PG_FUNCTION_ARGS) {
  FmgrInfo* diverted = fcinfo->flinfo;
  fcinfo->flinfo = diverted->fn_extra;
  const Datum result = FunctionCallInvoke(fcinfo);
  fcinfo->flinfo = diverted;
  return result;
}

void site_divert(FmgrInfo* function, Site* site) {
  function->fn_addr = call_diverted;
  function->fn_extra = site;
}

#include "accelerate/site.h"

#include <nodes/primnodes.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>

#include "accelerate/jsonb_reads.h"
#include "accelerate/text_reads.h"

static bool lies_in(Datum result, const struct varlena* datum) {
  return (uintptr_t)result - (uintptr_t)datum < VARSIZE(datum);
}

Datum site_call_on_whole(Site* site, FunctionCallInfo fcinfo, int first, int end) {
  CachedValue* entries[lengthof(site->hints)] = {NULL, NULL};
  Datum stored[lengthof(site->hints)] = {0, 0};
  for (int i = first; i < end; ++i) {
    stored[i] = PG_GETARG_DATUM(i);
    if (PG_ARGISNULL(i) || !is_toasted(stored[i]) ||
        !cache_speeds_whole_read(site->cache, stored[i])) {
      continue;
    }
    entries[i] = cache_acquire(site->cache, &site->hints[i], stored[i], false);
    if (entries[i] != NULL && cached_whole(entries[i]) != NULL) {
      fcinfo->args[i].value = PointerGetDatum(entries[i]->whole);
    }
  }

  Datum result = site->original(fcinfo);

  for (int i = first; i < end; ++i) {
    /* The executor sets a constant argument only once. */
    fcinfo->args[i].value = stored[i];
    if (entries[i] == NULL) continue;
    /* A function may return its argument, whose buffer the next row will use. */
    if (!fcinfo->isnull && entries[i]->whole != NULL && lies_in(result, entries[i]->whole) &&
        get_typlen(get_func_rettype(site->function.fn_oid)) == -1) {
      result = datumCopy(result, false, -1);
    }
    cache_release(site->cache, entries[i]);
  }
  return result;
}

static pg_noinline Datum call_by_kind(PG_FUNCTION_ARGS) {
  Site* site = (Site*)fcinfo->flinfo;
  switch (site->kind) {
    case READS_FIRST:
      return site_call_on_whole(site, fcinfo, 0, 1);
    case READS_SECOND:
      return site_call_on_whole(site, fcinfo, 1, 2);
    case READS_BOTH:
      return site_call_on_whole(site, fcinfo, 0, 2);
    case READS_FIRST_ONCE:
      return site_call_on_whole(site, fcinfo, 0, site->function.fn_extra == NULL ? 1 : 0);
    default:
      if (!is_toasted(PG_GETARG_DATUM(0))) return site->original(fcinfo);
      return is_jsonb_lookup(site->kind) ? read_jsonb(site, fcinfo) : read_text(site, fcinfo);
  }
}

/* The next two are for strict functions, and cost a small value only a test and a jump. */

static Datum call_if_first_is_toasted(PG_FUNCTION_ARGS) {
  if (unlikely(is_toasted(PG_GETARG_DATUM(0)))) return call_by_kind(fcinfo);
  return ((Site*)fcinfo->flinfo)->original(fcinfo);
}

static Datum call_if_either_is_toasted(PG_FUNCTION_ARGS) {
  if (unlikely(is_toasted(PG_GETARG_DATUM(0)) || is_toasted(PG_GETARG_DATUM(1)))) {
    return call_by_kind(fcinfo);
  }
  return ((Site*)fcinfo->flinfo)->original(fcinfo);
}

bool takes_result(const FmgrInfo* function) {
  const Node* call = function->fn_expr;
  if (call == NULL || !(IsA(call, OpExpr) || IsA(call, FuncExpr))) return false;
  const Node* first =
      linitial(IsA(call, OpExpr) ? ((const OpExpr*)call)->args : ((const FuncExpr*)call)->args);
  return IsA(first, OpExpr) || IsA(first, FuncExpr) || IsA(first, SubscriptingRef);
}

void site_init(Site* site, const FmgrInfo* function, ReadKind kind, ValueCache* cache) {
  site->function = *function;
  site->original = function->fn_addr;
  site->kind = kind;
  site->cache = cache;
  SET_VARTAG_EXTERNAL(site->received.header, VARTAG_INDIRECT);
  if (!function->fn_strict || kind == READS_SECOND) {
    site->function.fn_addr = call_by_kind;
  } else {
    site->function.fn_addr =
        kind == READS_BOTH ? call_if_either_is_toasted : call_if_first_is_toasted;
  }
  cache->reader_count += kind == READS_SECOND || kind == READS_BOTH || !takes_result(function);
}

static Datum call_diverted(PG_FUNCTION_ARGS) {
  FmgrInfo* diverted = fcinfo->flinfo;
  fcinfo->flinfo = diverted->fn_extra;
  const Datum result = FunctionCallInvoke(fcinfo);
  fcinfo->flinfo = diverted;
  return result;
}

void site_divert(FmgrInfo* function, ReadKind kind, ValueCache* cache) {
  Site* site = palloc0(sizeof *site);
  site_init(site, function, kind, cache);
  function->fn_addr = call_diverted;
  function->fn_extra = site;
}

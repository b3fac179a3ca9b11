/* The executor turns each expression into an array of steps, in the query's own memory. A step that
 * calls a function has its address, and a frame that points to its description. Both are replaced,
 * so the plan, the catalog and the server's own tables stay as they are. */
#include "accelerate/expressions.h"

#include <catalog/pg_type.h>
#include <executor/execExpr.h>
#include <jit/jit.h>
#include <nodes/makefuncs.h>
#include <nodes/subscripting.h>
#include <utils/lsyscache.h>

#include "accelerate/jsonb_reads.h"
#include "accelerate/site.h"

/* The interpreter replaces each step's operation by the address of its code, and the server maps
 * that back. Operations that do the same may share an address, which is harmless. But so may
 * EEOP_LAST, which has no code, and then the real one is found by preparing a step of each kind. */
static ExprEvalOp operation_of(ExprState* state, int index) {
  const ExprEvalOp mapped = ExecEvalStepOp(state, &state->steps[index]);
  if (likely(mapped != EEOP_LAST)) return mapped;
  /* The last stays zero, which ends an expression. */
  ExprEvalStep* steps = palloc0((EEOP_LAST + 1) * sizeof *steps);
  for (int operation = 0; operation < EEOP_LAST; ++operation) steps[operation].opcode = operation;
  ExecReadyInterpretedExpr(&(ExprState){.steps = steps, .steps_len = EEOP_LAST + 1});
  int found = 0;
  while (found < EEOP_LAST && steps[found].opcode != state->steps[index].opcode) ++found;
  pfree(steps);
  return found;
}

/* A subscript step has no frame, but a state, of which this has a copy. */
typedef struct SubscriptSite {
  SubscriptingRefState state;
  Site site;
} SubscriptSite;

/* The server's function for a jsonb subscript, which it doesn't export. */
static ExecEvalSubroutine server_subscript(void) {
  static ExecEvalSubroutine fetch;
  if (fetch == NULL) {
    SubscriptingRef* reference = makeNode(SubscriptingRef);
    reference->refupperindexpr = list_make1(makeNullConst(TEXTOID, -1, InvalidOid));
    SubscriptingRefState state = {0};
    SubscriptExecSteps steps = {0};
    getSubscriptingRoutines(JSONBOID, NULL)->exec_setup(reference, &state, &steps);
    fetch = steps.sbs_fetch;
  }
  return fetch;
}

static void fetch_subscript(ExprState* state, ExprEvalStep* step, ExprContext* context) {
  const Datum document = *step->resvalue;
  SubscriptSite* own = (SubscriptSite*)step->d.sbsref.state;
  if (!is_toasted(document) || !is_lookup_worthwhile(&own->site, document)) {
    server_subscript()(state, step, context);
    return;
  }
  *step->resvalue = read_jsonb_path(&own->site, document, compat_jsonb_subscripts(&own->state),
                                    own->state.numupper, step->resnull);
}

static Site* patch_subscript(ExprEvalStep* step, ValueCache* cache) {
  if (step->d.sbsref.subscriptfunc != server_subscript()) return NULL;
  SubscriptSite* own = palloc0(sizeof *own);
  own->state = *step->d.sbsref.state;
  site_init(&own->site, &(FmgrInfo){0}, JSONB_PATH, cache);
  step->d.sbsref.state = &own->state;
  step->d.sbsref.subscriptfunc = fetch_subscript;
  return &own->site;
}

/* `address` is the step's copy of the function's, or null if it has none. */
static Site* patch_call(FunctionCallInfo frame, PGFunction* address, ValueCache* cache) {
  ReadKind kind = READS_FIRST;
  if (!allowed_kind(frame->flinfo, &kind)) return NULL;
  Site* site = palloc0(sizeof *site);
  site_init(site, frame->flinfo, kind, cache);
  frame->flinfo = &site->function;
  if (address != NULL) *address = site->function.fn_addr;
  return site;
}

static Site* patch_step(ExprEvalStep* step, ExprEvalOp operation, ValueCache* cache) {
  if (compat_is_function_step(operation)) {
    return patch_call(step->d.func.fcinfo_data, &step->d.func.fn_addr, cache);
  }
  /* These share their code in the interpreter, so any may stand for another. */
  if (operation == EEOP_SBSREF_FETCH || operation == EEOP_SBSREF_OLD ||
      operation == EEOP_SBSREF_ASSIGN) {
    return patch_subscript(step, cache);
  }
  if (operation == EEOP_IOCOERCE) return patch_call(step->d.iocoerce.fcinfo_data_out, NULL, cache);
  if (operation != EEOP_SCALARARRAYOP) return NULL;
  Site* site = patch_call(step->d.scalararrayop.fcinfo_data, &step->d.scalararrayop.fn_addr, cache);
  if (site != NULL) ++cache->reader_count; /* It reads the value once for each element. */
  return site;
}

/* `sites` has the site of each step up to `last`, which is a look-up's. */
static void join_chain(const ExprState* state, Site** sites, int last) {
  if (!takes_result(&sites[last]->function)) return;
  const Datum* document = &state->steps[last].d.func.fcinfo_data->args[0].value;
  int source = last - 1;
  while (source >= 0 && state->steps[source].resvalue != document) --source;
  if (source < 0 || sites[source] == NULL || !is_jsonb_lookup(sites[source]->kind)) return;
  sites[source]->next_in_chain = sites[last];
}

/* JIT calls a built-in function by its name, except in the steps that count calls for
 * track_functions. Those go through the address, and count nothing for a built-in function. */
static void compile_with_sites(ExprState* state, Site* const* sites) {
  for (int i = 0; i < state->steps_len; ++i) {
    ExprEvalOp operation = operation_of(state, i);
    if (sites != NULL && sites[i] != NULL && compat_is_function_step(operation)) {
      operation = sites[i]->function.fn_strict ? EEOP_FUNCEXPR_STRICT_FUSAGE : EEOP_FUNCEXPR_FUSAGE;
    }
    state->steps[i].opcode = operation;
  }
  state->flags &= ~(EEO_FLAG_INTERPRETER_INITIALIZED | EEO_FLAG_DIRECT_THREADED);
  if (!jit_compile_expr(state)) ExecReadyInterpretedExpr(state);
}

void accelerate_expression(ExprState* state, ValueCache* cache, bool compile) {
  /* JIT has had it already if it is shared between nodes. */
  if (state == NULL || (state->flags & EEO_FLAG_INTERPRETER_INITIALIZED) == 0) return;
  Site** sites = NULL;
  for (int i = 0; i < state->steps_len; ++i) {
    const ExprEvalOp operation = operation_of(state, i);
    Site* site = patch_step(&state->steps[i], operation, cache);
    if (site == NULL) continue;
    if (sites == NULL) sites = palloc0(state->steps_len * sizeof(Site*));
    sites[i] = site;
    if (compat_is_function_step(operation) && is_jsonb_lookup(site->kind)) {
      join_chain(state, sites, i);
    }
  }
  if (compile) compile_with_sites(state, sites);
}

void accelerate_set_call(SetExprState* state, ValueCache* cache) {
  ReadKind kind = READS_FIRST;
  if (OidIsValid(state->func.fn_oid) && allowed_kind(&state->func, &kind)) {
    site_divert(&state->func, kind, cache);
  }
}

/* The executor turns each expression into an array of steps, in the query's own memory. A step that
 * calls a function has its address, and a frame that points to its description. Both are replaced,
 * so the plan, the catalog and the server's own tables stay as they are. */
#include "accelerate/expressions.h"

#include <jit/jit.h>

#include "accelerate/dispatch.h"
#include "accelerate/special_steps.h"
#include "accelerate/steps.h"

/* `address` is the step's copy of the function's, or null if it has none. */
static Site* patch_call(FunctionCallInfo frame, PGFunction* address, CacheUser* user) {
  Site* site = site_for(frame->flinfo, user);
  if (site == NULL) return NULL;
  frame->flinfo = &site->function;
  if (address != NULL) *address = site->function.fn_addr;
  return site;
}

/* It may patch an earlier step instead, and then moves `at` to that. */
static Site* patch_step(ExprState* state, ExprEvalStep** at, ExprEvalOp operation,
                        CacheUser* user) {
  ExprEvalStep* step = *at;
  if (compat_is_function_step(operation)) {
    return patch_call(step->d.func.fcinfo_data, &step->d.func.fn_addr, user);
  }
  /* These share their code in the interpreter, so any may stand for another. */
  if (operation == EEOP_SBSREF_FETCH || operation == EEOP_SBSREF_OLD ||
      operation == EEOP_SBSREF_ASSIGN) {
    return patch_subscript(step, user);
  }
  if (operation == EEOP_ROW) return patch_row(state, step, user);
  if (compat_is_json_expression_step(operation)) return patch_json_path(state, at, user);
  if (operation == EEOP_IOCOERCE) return patch_call(step->d.iocoerce.fcinfo_data_out, NULL, user);
  if (operation != EEOP_SCALARARRAYOP) return NULL;
  Site* site = patch_call(step->d.scalararrayop.fcinfo_data, &step->d.scalararrayop.fn_addr, user);
  if (site != NULL) ++user->reader_count; /* It reads the value once for each element. */
  return site;
}

/* `sites` has the site of each step up to `last`, which calls a function. */
static void join_chain(const ExprState* state, Site** sites, int last) {
  if (sites[last]->kind < JSONB_KEY || !takes_result(&sites[last]->function)) return;
  const Datum* document = &state->steps[last].d.func.fcinfo_data->args[0].value;
  int source = last - 1;
  while (source >= 0 && state->steps[source].resvalue != document) --source;
  if (source >= 0 && sites[source] != NULL) sites[source]->next_in_chain = sites[last];
}

/* Only the frame leads to the site of a function. Other sites have no function of the catalog. */
static bool calls_site(const ExprEvalStep* call) {
  return call->d.func.fcinfo_data->flinfo != call->d.func.finfo ||
         !OidIsValid(call->d.func.finfo->fn_oid);
}

/* JIT calls a built-in function by its name, except in the steps that count calls for
 * track_functions. Those go through the address, and count nothing for a built-in function. */
static void compile_with_sites(ExprState* state) {
  for (int i = 0; i < state->steps_len; ++i) {
    ExprEvalStep* step = &state->steps[i];
    ExprEvalOp operation = operation_of(state, step);
    if (compat_is_function_step(operation) && calls_site(step)) {
      operation =
          step->d.func.finfo->fn_strict ? EEOP_FUNCEXPR_STRICT_FUSAGE : EEOP_FUNCEXPR_FUSAGE;
    }
    state->steps[i].opcode = operation;
  }
  state->flags &= ~(EEO_FLAG_INTERPRETER_INITIALIZED | EEO_FLAG_DIRECT_THREADED);
  if (!jit_compile_expr(state)) ExecReadyInterpretedExpr(state);
}

void accelerate_expression(ExprState* state, CacheUser* user, bool compile) {
  /* JIT has had it already if it is shared between nodes. */
  if (state == NULL || (state->flags & EEO_FLAG_INTERPRETER_INITIALIZED) == 0) return;
  Site** sites = NULL;
  for (int i = 0; i < state->steps_len; ++i) {
    ExprEvalStep* step = &state->steps[i];
    const ExprEvalOp operation = operation_of(state, step);
    Site* site = patch_step(state, &step, operation, user);
    if (site == NULL) continue;
    if (sites == NULL) sites = palloc0(state->steps_len * sizeof(Site*));
    sites[step - state->steps] = site;
    if (compat_is_function_step(operation)) join_chain(state, sites, i);
    /* JIT has no way to call the site of a cast, and printing gains more than JIT could. */
    if (operation == EEOP_IOCOERCE && site->kind == JSONB_PRINT) compile = false;
  }
  if (compile) compile_with_sites(state);
}

void accelerate_set_call(SetExprState* state, CacheUser* user) {
  Site* site = OidIsValid(state->func.fn_oid) ? site_for(&state->func, user) : NULL;
  if (site != NULL) site_divert(&state->func, site);
}

bool accelerate_transition(FunctionCallInfo frame, CacheUser* user) {
  const Site* site = patch_call(frame, NULL, user);
  return site != NULL && (site->kind == JSON_AGGREGATE || site->kind == JSON_OBJECT_AGGREGATE);
}

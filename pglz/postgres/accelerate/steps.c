#include "accelerate/steps.h"

/* The interpreter replaces each step's operation by the address of its code. This has one step of
 * each operation, made ready in the same way. The last stays zero, which ends an expression. */
static const ExprEvalStep* ready_steps(void) {
  static ExprEvalStep steps[EEOP_LAST + 1];
  static ExprState state = {.steps = steps, .steps_len = EEOP_LAST + 1};
  if (state.flags == 0) {
    for (int operation = 0; operation < EEOP_LAST; ++operation) steps[operation].opcode = operation;
    ExecReadyInterpretedExpr(&state);
  }
  return steps;
}

/* The server's own map may give EEOP_LAST, which has no code and so shares another's address. */
ExprEvalOp operation_of(ExprState* state, ExprEvalStep* step) {
  const ExprEvalOp mapped = ExecEvalStepOp(state, step);
  if (likely(mapped != EEOP_LAST)) return mapped;
  int found = 0;
  while (found < EEOP_LAST && ready_steps()[found].opcode != step->opcode) ++found;
  return found;
}

FunctionCallInfo replace_by_call(const ExprState* state, ExprEvalStep* step, FmgrInfo* function,
                                 int argument_count) {
  FunctionCallInfo frame = palloc0(SizeForFunctionCallInfo(argument_count));
  InitFunctionCallInfoData(*frame, function, (short)argument_count, InvalidOid, NULL, NULL);
  const bool has_addresses = (state->flags & EEO_FLAG_DIRECT_THREADED) != 0;
  step->opcode = has_addresses ? ready_steps()[EEOP_FUNCEXPR].opcode : EEOP_FUNCEXPR;
  step->d.func.finfo = function;
  step->d.func.fcinfo_data = frame;
  step->d.func.fn_addr = function->fn_addr;
  step->d.func.nargs = argument_count;
  return frame;
}

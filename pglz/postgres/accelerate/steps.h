/* Reads and changes the operations of an expression that is ready for the interpreter. */
#ifndef PGLZ_ACCELERATE_STEPS_H
#define PGLZ_ACCELERATE_STEPS_H

#include "compat.h"

/* Operations that share their code in the interpreter may stand for each other. */
ExprEvalOp operation_of(ExprState* state, ExprEvalStep* step);

/* Turns a step into a call of `function`, whose result goes where the step's did. The caller fills
 * the frame that this returns. */
FunctionCallInfo replace_by_call(const ExprState* state, ExprEvalStep* step, FmgrInfo* function,
                                 int argument_count);

#endif

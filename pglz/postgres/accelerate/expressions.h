/* Makes the steps of a prepared expression call our sites. */
#ifndef PGLZ_ACCELERATE_EXPRESSIONS_H
#define PGLZ_ACCELERATE_EXPRESSIONS_H

#include "accelerate/cache.h"

#include <nodes/execnodes.h>

/* All allocate in the current memory context, which must be the query's. */

/* For an expression that is ready for the interpreter. With `compile` it then goes to JIT. */
void accelerate_expression(ExprState* state, CacheUser* user, bool compile);

/* For the call of a function in FROM, or of a set-returning one in a select list. */
void accelerate_set_call(SetExprState* state, CacheUser* user);

/* For the frame of an aggregate's transition function. JIT passes that site by, so this returns
 * true if the site gains more than JIT could. */
bool accelerate_transition(FunctionCallInfo frame, CacheUser* user);

#endif

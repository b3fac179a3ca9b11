/* Makes the steps of a prepared expression call our sites. */
#ifndef PGLZ_ACCELERATE_EXPRESSIONS_H
#define PGLZ_ACCELERATE_EXPRESSIONS_H

#include "accelerate/cache.h"

#include <nodes/execnodes.h>

/* Both allocate in the current memory context, which must be the query's. */

/* For an expression that is ready for the interpreter. With `compile` it then goes to JIT. */
void accelerate_expression(ExprState* state, ValueCache* cache, bool compile);

/* For the call of a function in FROM, or of a set-returning one in a select list. */
void accelerate_set_call(SetExprState* state, ValueCache* cache);

#endif

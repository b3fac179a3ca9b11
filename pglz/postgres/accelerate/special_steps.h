/* The steps that read a stored value without calling a function of the catalog. */
#ifndef PGLZ_ACCELERATE_SPECIAL_STEPS_H
#define PGLZ_ACCELERATE_SPECIAL_STEPS_H

#include "accelerate/site.h"

/* Each allocates in the current memory context, and returns the step's new site, or null. */

Site* patch_subscript(ExprEvalStep* step, CacheUser* user);

/* ROW(...), which is also what a row of a subquery becomes. */
Site* patch_row(ExprState* state, ExprEvalStep* step, CacheUser* user);

/* JSON_VALUE, JSON_QUERY and JSON_EXISTS, with a constant path. The site takes the place of that
 * constant, to whose step `step` is moved. */
Site* patch_json_path(ExprState* state, ExprEvalStep** step, CacheUser* user);

#endif

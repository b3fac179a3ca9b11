/* Finds the expressions of a query that has been started. */
#ifndef PGLZ_ACCELERATE_PLAN_WALK_H
#define PGLZ_ACCELERATE_PLAN_WALK_H

#include "accelerate/cache.h"

#include <executor/execdesc.h>

/* Accelerates each expression. With `compile`, it also hands each to JIT. */
void accelerate_plan(QueryDesc* query, CacheUser* user, bool compile);

#endif

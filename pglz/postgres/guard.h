/* Turns an error that damage causes into a result. */
#ifndef PGLZ_POSTGRES_GUARD_H
#define PGLZ_POSTGRES_GUARD_H

#include "compat.h"

/* Returns null if `work` succeeds, and its error if that blames the data or the disk. Any other,
 * such as a cancel request, is raised again. `work` may only read, must release what it takes, and
 * must not run SQL. It gets a memory context that is deleted afterwards. The caller may hold no
 * lightweight lock or buffer lock. */
ErrorData* run_guarded(void (*work)(void* argument), void* argument);

/* Returns the error of `work`, if any. It cleans nothing up, so the caller must raise it again. */
ErrorData* catch_error(void (*work)(void* argument), void* argument);

#endif

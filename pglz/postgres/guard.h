/* Turns an error that damage causes into a result. */
#ifndef PGLZ_POSTGRES_GUARD_H
#define PGLZ_POSTGRES_GUARD_H

#include "compat.h"

/* Returns null if `work` succeeds, and its error if the data or the disk may be the cause, which
 * proves no damage. Any other, such as a cancel request, is raised again. `work` may only read,
 * must release what it takes, and must not run SQL. It gets a memory context that is deleted
 * afterwards. The caller may hold no lightweight lock or buffer lock. */
ErrorData* run_guarded(void (*work)(void* argument), void* argument);

/* Runs `work`, which may do anything, as `user` in a subtransaction, and undoes all that it did. It
 * gets a memory context that is deleted afterwards. Returns its error, if any, but raises one again
 * that is about the session, such as a cancel request or a lack of memory. */
ErrorData* run_and_roll_back(void (*work)(void* argument), void* argument, Oid user);

/* Returns the error of `work`, if any. It cleans nothing up, so the caller must raise it again. */
ErrorData* catch_error(void (*work)(void* argument), void* argument);

#endif

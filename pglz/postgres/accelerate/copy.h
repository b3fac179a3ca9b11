/* COPY of a table to a file or a client. */
#ifndef PGLZ_ACCELERATE_COPY_H
#define PGLZ_ACCELERATE_COPY_H

#include "compat.h"

#include <nodes/parsenodes.h>

/* Calls `run`, which carries out the statement. */
void accelerate_copy(const CopyStmt* statement, void (*run)(void* argument), void* argument);

#endif

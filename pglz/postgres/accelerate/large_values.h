/* Guesses, before a query starts, whether it will meet large values. */
#ifndef PGLZ_ACCELERATE_LARGE_VALUES_H
#define PGLZ_ACCELERATE_LARGE_VALUES_H

#include "compat.h"

#include <nodes/plannodes.h>

/* Whether any of its tables seems to hold toasted values. It costs a system call for each table. */
bool reads_large_values(const PlannedStmt* statement);

/* Whether its output may have a column's value just as it is stored. */
bool outputs_stored_values(const PlannedStmt* statement);

#endif

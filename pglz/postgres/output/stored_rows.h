/* The rows of FETCH, EXECUTE and RETURNING, which the server collects before it sends them. */
#ifndef PGLZ_OUTPUT_STORED_ROWS_H
#define PGLZ_OUTPUT_STORED_ROWS_H

#include "compat.h"

#include <nodes/plannodes.h>

/* For a statement that has just given its last row to a store. Does nothing unless those are about
 * to be sent to the client. */
void take_over_stored_rows(const PlannedStmt* statement);

#endif

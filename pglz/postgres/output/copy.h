/* COPY of a table or a query, to a client or a file. */
#ifndef PGLZ_OUTPUT_COPY_H
#define PGLZ_OUTPUT_COPY_H

#include "accelerate/cache.h"

#include <executor/execdesc.h>
#include <nodes/parsenodes.h>

/* Calls `run`, which carries out the statement. `source` is the text that it is in. */
void accelerate_copy(const CopyStmt* statement, const char* source, void (*run)(void* argument),
                     void* argument);

/* For a query that is about to run: a receiver that stands before its own if it is that of a COPY,
 * and otherwise its own. */
DestReceiver* copy_receiver(const QueryDesc* query, CacheUser* user);

#endif

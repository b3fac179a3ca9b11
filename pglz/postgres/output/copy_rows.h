/* The rows of a COPY, just before the server writes them. */
#ifndef PGLZ_OUTPUT_COPY_ROWS_H
#define PGLZ_OUTPUT_COPY_ROWS_H

#include "accelerate/cache.h"

#include <executor/tuptable.h>
#include <nodes/parsenodes.h>

typedef struct CopyRows CopyRows;

/* As the statement starts. It lives in the current memory context. */
CopyRows* copy_rows_create(const CopyStmt* statement);

/* Once the server has accepted the statement. `table` is null for a query. */
void copy_rows_start(CopyRows* rows, TupleDesc columns, Relation table, CacheUser* user);

/* Changes the slot's arrays, which is all that the server reads, until copy_rows_restore(). */
void copy_rows_prepare(CopyRows* rows, TupleTableSlot* row);
void copy_rows_restore(CopyRows* rows);

#endif

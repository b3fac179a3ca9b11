/* A dump holds plain values, which the restoring server compresses in its own way. Where a value
 * has to fit a limit, one that fits only as we compressed it can't be restored. */
#ifndef PGLZ_POSTGRES_HAZARD_H
#define PGLZ_POSTGRES_HAZARD_H

#include "functions/table.h"

/* Why the column must not be recompressed, or null. */
const char* hazard_in_table(Relation table, const char* column);

/* The same for a table with all its partitions or children. */
const char* hazard_in_family(Oid table, const char* column);

#endif

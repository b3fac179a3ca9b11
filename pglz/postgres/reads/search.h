/* LIKE, ILIKE and strpos, on text and bytea. */
#ifndef PGLZ_READS_SEARCH_H
#define PGLZ_READS_SEARCH_H

#include "accelerate/site.h"

/* For a site's call whose first argument is large. */
Datum search_value(PG_FUNCTION_ARGS);

#endif

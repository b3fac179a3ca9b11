/* JSON paths that start with plain keys, from only the part of a document under those keys. */
#ifndef PGLZ_READS_JSONB_PATHS_H
#define PGLZ_READS_JSONB_PATHS_H

#include "accelerate/site.h"

/* For a site's call whose first argument is toasted, and whose second is the path. */
Datum read_jsonpath(PG_FUNCTION_ARGS);

#endif

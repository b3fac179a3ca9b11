/* @> and <@, from only the parts of a document that the other side names. */
#ifndef PGLZ_READS_JSONB_CONTAINS_H
#define PGLZ_READS_JSONB_CONTAINS_H

#include "accelerate/site.h"

/* For a site's call with a toasted argument. */
Datum read_containment(PG_FUNCTION_ARGS);

#endif

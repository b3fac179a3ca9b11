/* ->, ->>, #>, #>>, subscripts, ?, ?| and ?&. */
#ifndef PGLZ_READS_JSONB_READS_H
#define PGLZ_READS_JSONB_READS_H

#include "reads/jsonb_lookup.h"

/* For a site's call whose first argument is toasted or large. */
Datum read_jsonb(PG_FUNCTION_ARGS);

/* What `document #> path` gives, for a worthwhile document and a path of text datums. */
Datum read_jsonb_path(Site* site, Datum document, const Datum* path, int length, bool* is_null);

#endif

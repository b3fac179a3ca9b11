/* ->, ->>, #>, #>>, ? and subscripts, from only the part of a document that they need. */
#ifndef PGLZ_ACCELERATE_JSONB_READS_H
#define PGLZ_ACCELERATE_JSONB_READS_H

#include "accelerate/site.h"

/* For a call whose first argument is toasted. */
Datum read_jsonb(Site* site, FunctionCallInfo fcinfo);

/* For a toasted document. False if the server's own function should have it. */
bool is_lookup_worthwhile(Site* site, Datum document);

/* What `document #> path` gives, for a worthwhile document and a path of text datums. */
Datum read_jsonb_path(Site* site, Datum document, const Datum* path, int length, bool* is_null);

#endif

/* length, substr, left and right, from only the part of a value that they need. */
#ifndef PGLZ_READS_TEXT_READS_H
#define PGLZ_READS_TEXT_READS_H

#include "accelerate/site.h"

/* For a site's call whose first argument is toasted. */
Datum read_text(PG_FUNCTION_ARGS);

#endif

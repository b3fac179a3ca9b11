/* length, substr, left and right, from only the part of a value that they need. */
#ifndef PGLZ_ACCELERATE_TEXT_READS_H
#define PGLZ_ACCELERATE_TEXT_READS_H

#include "accelerate/site.h"

/* For a call whose first argument is toasted. */
Datum read_text(Site* site, FunctionCallInfo fcinfo);

#endif

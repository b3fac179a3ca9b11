/* Gives each allowed function its site. */
#ifndef PGLZ_ACCELERATE_DISPATCH_H
#define PGLZ_ACCELERATE_DISPATCH_H

#include "accelerate/site.h"

/* Allocates in the current memory context. Null for a function that is left alone. */
Site* site_for(const FmgrInfo* function, CacheUser* user);

/* Sets up a site, which is all zeros, for work that has no function of its own. */
void site_init_as(Site* site, ReadKind kind, PGFunction original, CacheUser* user);

#endif

/* The built-in functions that are accelerated. */
#ifndef PGLZ_ACCELERATE_ALLOWLIST_H
#define PGLZ_ACCELERATE_ALLOWLIST_H

#include "compat.h"

#include "accelerate/read_kind.h"

/* False for a function that is left alone. */
bool allowed_kind(const FmgrInfo* function, ReadKind* kind);

#endif

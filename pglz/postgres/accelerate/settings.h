/* The accelerator's settings. */
#ifndef PGLZ_ACCELERATE_SETTINGS_H
#define PGLZ_ACCELERATE_SETTINGS_H

#include "compat.h"

extern bool accelerate_enabled;

/* pglz.cache_size, in bytes. */
size_t cache_limit(void);

/* Whether a read may skip stored bytes that the server's function would check. Without checksums,
 * that check is all that stands between a flipped bit and a wrong answer. */
bool may_skip_checks(void);

void define_settings(void);

#endif

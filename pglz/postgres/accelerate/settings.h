/* The accelerator's settings, and the counters that SHOW pglz.stats prints. */
#ifndef PGLZ_ACCELERATE_SETTINGS_H
#define PGLZ_ACCELERATE_SETTINGS_H

#include "compat.h"

/* docs/accelerate.md says what they count. */
typedef struct Counters {
  uint64 values_decoded;
  uint64 cache_hits;
  uint64 bytes_decoded;
  uint64 bytes_skipped;
  uint64 chunks_fetched;
  uint64 chunks_skipped;
} Counters;

/* This process's totals. */
extern Counters counters;

extern bool accelerate_enabled;

/* pglz.cache_size, in bytes. */
size_t cache_limit(void);

/* Whether a read may skip stored bytes that the server's function would check. Without checksums,
 * that check is all that stands between a flipped bit and a wrong answer. */
bool may_skip_checks(void);

void define_settings(void);

#endif

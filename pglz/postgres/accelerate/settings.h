/* The accelerator's settings, and the counters that SHOW pglz.stats prints. */
#ifndef PGLZ_ACCELERATE_SETTINGS_H
#define PGLZ_ACCELERATE_SETTINGS_H

#include "compat.h"

/* This process's totals. docs/accelerate.md says what they count. */
typedef struct Counters {
  uint64 values_decoded;
  uint64 cache_hits;
  uint64 bytes_decoded;
  uint64 bytes_skipped;
  uint64 chunks_fetched;
  uint64 chunks_skipped;
} Counters;

extern bool accelerate_enabled;

/* Counters would tell the sizes of values that the user may not read. These are never shown. */
extern Counters hidden_counters;

/* The session's counters if the user may read all of these tables, else the hidden ones. */
Counters* counters_for(const List* range_table);

/* pglz.cache_size, in bytes. */
size_t cache_limit(void);

void define_settings(void);

#endif

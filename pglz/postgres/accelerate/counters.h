/* What the accelerator has done: pglz.stats for the session, and pg_stat_pglz for the cluster. */
#ifndef PGLZ_ACCELERATE_COUNTERS_H
#define PGLZ_ACCELERATE_COUNTERS_H

#include "compat.h"

/* docs/accelerate.md says what they count. */
typedef enum Counter {
  VALUES_DECODED,
  CACHE_HITS,
  BYTES_DECODED,
  BYTES_SKIPPED,
  CHUNKS_FETCHED,
  CHUNKS_SKIPPED,
  COUNTER_COUNT
} Counter;

/* This process's totals. */
extern uint64 counters[COUNTER_COUNT];

/* Adds what they have gained to the database's totals. It raises no error. */
void counters_publish(void);

/* For SHOW. */
const char* counters_as_json(void);

/* Asks for shared memory, if the server is loading its shared_preload_libraries. */
void counters_install(void);

#endif

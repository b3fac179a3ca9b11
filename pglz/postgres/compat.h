/* All that differs between the supported servers. Include it before any other header. */
#ifndef PGLZ_POSTGRES_COMPAT_H
#define PGLZ_POSTGRES_COMPAT_H

#include <postgres.h>

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 200000
#error "The pglz extension supports PostgreSQL 14 to 19. Set PG_CONFIG to one of those."
#endif

#include <access/toast_internals.h>
#include <fmgr.h>
#include <storage/bufmgr.h>
#include <utils/snapshot.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
#if PG_VERSION_NUM >= 180000
#include <storage/aio_subsys.h>
#endif

/* The snapshot for reading chunks. It may lie in `room`. */
static inline Snapshot compat_toast_snapshot(SnapshotData* room) {
#if PG_VERSION_NUM >= 180000
  (void)room;
  return get_toast_snapshot();
#else
  init_toast_snapshot(room);
  return room;
#endif
}

/* After an error, ends the reads that releasing its resource owner would not. */
static inline void compat_abort_reads(void) {
#if PG_VERSION_NUM >= 180000
  pgaio_error_cleanup();
#elif PG_VERSION_NUM < 160000
  AbortBufferIO();
#endif
}

#endif

/* One batch of pglz_recompress, which is what it does in one transaction. */
#ifndef PGLZ_POSTGRES_REWRITE_H
#define PGLZ_POSTGRES_REWRITE_H

#include "functions/table.h"

typedef struct Tally {
  uint64 rewritten;
  uint64 old_bytes;
  uint64 new_bytes;
  uint64 damaged;
  /* Locked or changed by another transaction, or kept from change by a policy or a trigger. */
  uint64 busy;
} Tally;

typedef struct Rewrite {
  /* The table that the caller named, and the member of its family whose rows are rewritten. */
  Relation root;
  Relation member;
  const char* column;
  libpglz_level level;
  /* The rows that are left: from `next` on, and before page `end`. */
  ItemPointerData next;
  BlockNumber end;
  Tally tally;
} Rewrite;

/* Moves `next` on. The caller has connected to SPI, and keeps a snapshot active. */
void rewrite_batch(Rewrite* rewrite);

#endif

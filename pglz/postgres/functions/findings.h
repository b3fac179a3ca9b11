/* The rows that pglz_check returns. */
#ifndef PGLZ_POSTGRES_FINDINGS_H
#define PGLZ_POSTGRES_FINDINGS_H

#include "functions/row.h"
#include "functions/table.h"

typedef enum Fault {
  UNREADABLE_PAGE,
  DAMAGED_ROW,
  DAMAGED_INDEX,
  MISSING_CHUNKS,
  DAMAGED_VALUE,
  TOO_LARGE_TO_RESTORE,
  NOT_CHECKED
} Fault;

/* What is zero is unknown, or hidden from the caller. A whole page has item number 0. */
typedef struct Place {
  Oid table;
  bool has_ctid;
  ItemPointerData ctid;
  const Column* column;
  uint64 value_id;
} Place;

typedef ReturnSetInfo Findings;

/* `missing_chunks` is an array of integers, or 0. */
void report_finding(ReturnSetInfo* results, const Place* place, Fault fault, const char* detail,
                    Datum missing_chunks);

#endif

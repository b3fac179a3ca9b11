/* Tests a row's transaction ids before the server looks them up. One that is out of range would
 * get whatever the commit log holds in its place, or hide the row as not yet committed. */
#ifndef PGLZ_POSTGRES_ROW_STATUS_H
#define PGLZ_POSTGRES_ROW_STATUS_H

#include "compat.h"

#include <access/htup_details.h>

/* From the oldest id that the server has a status for, up to the next that it will hand out. */
typedef struct IdRanges {
  TransactionId oldest;
  TransactionId next;
  MultiXactId oldest_multi;
  MultiXactId next_multi;
} IdRanges;

/* These hold for the rows of a page that the caller has locked already. */
IdRanges current_id_ranges(void);

/* Why nobody can tell whether the row is live, or null. It raises an error where the members of a
 * multixact can't be read. */
const char* status_fault(HeapTupleHeader row, const IdRanges* ranges);

#endif

/* Reads the rows of a table's pages, without trusting anything in them. The server's own scan stops
 * at the first bad page, and follows a damaged row's lengths wherever they lead. */
#ifndef PGLZ_POSTGRES_HEAP_PAGE_H
#define PGLZ_POSTGRES_HEAP_PAGE_H

#include "compat.h"

#include <access/htup_details.h>
#include <utils/rel.h>

typedef enum RowState { NO_ROW, ROW_VISIBLE, ROW_HIDDEN, ROW_STATUS_UNKNOWN, ROW_DAMAGED } RowState;

typedef struct HeapPage {
  Relation table;
  /* If it is null, every row is visible. */
  Snapshot snapshot;
  BufferAccessStrategy strategy;

  BlockNumber number;
  int item_count;
  /* By item number, from 1: what it is, and the reason for the last two states. */
  RowState states[MaxHeapTuplesPerPage + 1];
  const char* faults[MaxHeapTuplesPerPage + 1];
  PGAlignedBlock copy;
} HeapPage;

/* Whether the table's pages have the form that is read here. */
bool is_heap(Relation table);

HeapPage* heap_page_create(Relation table, Snapshot snapshot);

/* These two return null, or else what went wrong. Faults are allocated in the current context.
 * A page that can't be read at all has no items. */
const char* heap_page_count(Relation table, BlockNumber* count);
const char* heap_page_read(HeapPage* page, BlockNumber number);

typedef struct Split {
  /* The row was written when the table had this many columns. */
  int stored_count;
  /* 0, or the first column that isn't a field within the row. That one and the rest are null. */
  AttrNumber bad;
  /* That column is no damage, but a kind of pointer whose size this server doesn't know. */
  bool at_later_pointer;
} Split;

/* Splits a row whose header is sound into fields, which point into the copy. */
Split heap_page_fields(const HeapPage* page, OffsetNumber item, Datum* fields, bool* nulls);

/* Null if all went well. */
const char* split_fault(Split split);

#endif

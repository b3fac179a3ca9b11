/* Reads the rows of a table's pages, without trusting anything in them. The server's own scan stops
 * at the first bad page, and follows a damaged row's lengths wherever they lead. */
#ifndef PGLZ_POSTGRES_HEAP_PAGE_H
#define PGLZ_POSTGRES_HEAP_PAGE_H

#include "compat.h"

#include <access/htup_details.h>
#include <utils/rel.h>

typedef struct HeapPage {
  Relation table;
  Snapshot snapshot;
  BufferAccessStrategy strategy;

  BlockNumber number;
  int item_count;
  /* By item number, from 1: whether it is a row that the snapshot sees, or why nobody can tell. */
  bool visible[MaxHeapTuplesPerPage + 1];
  const char* faults[MaxHeapTuplesPerPage + 1];
  PGAlignedBlock copy;
} HeapPage;

/* Whether the table's pages have the form that is read here. */
bool is_heap(Relation table);

HeapPage* heap_page_create(Relation table, Snapshot snapshot);

/* These two return null, or else what went wrong. Faults are allocated in the current context. */
const char* heap_page_count(const HeapPage* page, BlockNumber* count);
const char* heap_page_read(HeapPage* page, BlockNumber number);

/* Splits a visible row into fields, which point into the copy. Returns 0, or the number of the
 * first column that isn't a field within the row. That one and the rest are then null. */
AttrNumber heap_page_fields(const HeapPage* page, OffsetNumber item, Datum* fields, bool* nulls);

#endif

#include "functions/heap_page.h"

#include <access/detoast.h>
#include <access/heapam.h>
#include <access/tableam.h>

#include "functions/row_status.h"
#include "guard.h"
#include "verdict.h"

bool is_heap(Relation table) {
  return table->rd_tableam == GetHeapamTableAmRoutine();
}

HeapPage* heap_page_create(Relation table, Snapshot snapshot) {
  HeapPage* page = palloc0(sizeof *page);
  page->table = table;
  page->snapshot = snapshot;
  page->strategy = GetAccessStrategy(BAS_BULKREAD);
  page->number = InvalidBlockNumber;
  return page;
}

typedef struct Count {
  Relation table;
  BlockNumber pages;
} Count;

static void count_pages(void* argument) {
  Count* count = argument;
  count->pages = RelationGetNumberOfBlocks(count->table);
}

const char* heap_page_count(Relation table, BlockNumber* count) {
  Count job = {table, 0};
  const ErrorData* error = run_guarded(count_pages, &job);
  *count = job.pages;
  return error != NULL ? error->message : NULL;
}

static const char* header_fault(Page bytes, ItemId item) {
  const size_t offset = ItemIdGetOffset(item);
  const size_t size = ItemIdGetLength(item);
  if (offset < SizeOfPageHeaderData || offset != MAXALIGN(offset) || size < SizeofHeapTupleHeader ||
      offset + size > BLCKSZ) {
    return psprintf("the row can't have %zu bytes at offset %zu of its page", size, offset);
  }
  const HeapTupleHeaderData* row = (HeapTupleHeader)PageGetItem(bytes, item);
  const size_t bitmap =
      row->t_infomask & HEAP_HASNULL ? BITMAPLEN(HeapTupleHeaderGetNatts(row)) : 0;
  const bool fits = row->t_hoff >= SizeofHeapTupleHeader + bitmap && row->t_hoff <= size;
  if (fits && row->t_hoff == MAXALIGN(row->t_hoff)) return NULL;
  return psprintf("the fields can't start at byte %d of a row of %zu bytes, whose header takes %zu",
                  row->t_hoff, size, SizeofHeapTupleHeader + bitmap);
}

typedef struct Reading {
  HeapPage* page;
  /* For the faults. */
  MemoryContext memory;
  /* The row whose status is being looked up, if any. */
  OffsetNumber item;
  const char* fault;
} Reading;

/* `ranges` is null if every row is visible. */
static RowState read_item(Reading* reading, Buffer buffer, OffsetNumber number,
                          const IdRanges* ranges) {
  HeapPage* page = reading->page;
  Page bytes = BufferGetPage(buffer);
  ItemId item = PageGetItemId(bytes, number);
  if (!ItemIdIsNormal(item)) return NO_ROW;
  page->faults[number] = header_fault(bytes, item);
  if (page->faults[number] != NULL) return ROW_DAMAGED;
  if (ranges == NULL) return ROW_VISIBLE;
  HeapTupleData row = {.t_len = ItemIdGetLength(item),
                       .t_tableOid = RelationGetRelid(page->table),
                       .t_data = (HeapTupleHeader)PageGetItem(bytes, item)};
  ItemPointerSet(&row.t_self, page->number, number);
  reading->item = number;
  page->faults[number] = status_fault(row.t_data, ranges);
  if (page->faults[number] != NULL) return ROW_STATUS_UNKNOWN;
  return HeapTupleSatisfiesVisibility(&row, page->snapshot, buffer) ? ROW_VISIBLE : ROW_HIDDEN;
}

static void read_items(void* argument) {
  Reading* reading = argument;
  HeapPage* page = reading->page;
  const Buffer buffer =
      ReadBufferExtended(page->table, MAIN_FORKNUM, page->number, RBM_NORMAL, page->strategy);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  Page bytes = BufferGetPage(buffer);
  const int claimed = PageGetMaxOffsetNumber(bytes);
  const int count = Min(claimed, MaxHeapTuplesPerPage);
  const bool all_visible =
      page->snapshot == NULL || (PageIsAllVisible(bytes) && !page->snapshot->takenDuringRecovery);
  const IdRanges ranges = all_visible ? (IdRanges){0} : current_id_ranges();

  MemoryContext callers = MemoryContextSwitchTo(reading->memory);
  for (int number = FirstOffsetNumber; number <= count; ++number) {
    if (page->faults[number] != NULL) continue;
    page->states[number] = read_item(reading, buffer, number, all_visible ? NULL : &ranges);
  }
  if (claimed > count) reading->fault = psprintf("the page claims to have %d rows", claimed);
  MemoryContextSwitchTo(callers);
  memcpy(page->copy.data, bytes, BLCKSZ);
  page->item_count = count;
  UnlockReleaseBuffer(buffer);
}

const char* heap_page_read(HeapPage* page, BlockNumber number) {
  page->number = number;
  page->item_count = 0;
  memset(page->faults, 0, sizeof page->faults);
  /* An id in range raises an error if its part of the log is lost. The next try skips that row. */
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    Reading reading = {.page = page, .memory = CurrentMemoryContext};
    const ErrorData* error = run_guarded(read_items, &reading);
    if (error == NULL) return reading.fault;
    if (reading.item == InvalidOffsetNumber) return error->message;
    page->states[reading.item] = ROW_STATUS_UNKNOWN;
    page->faults[reading.item] =
        error->detail != NULL ? psprintf("%s: %s", error->message, error->detail) : error->message;
  }
}

/* More than `room` if the header is impossible. A pointer into memory is never stored. */
static size_t variable_size(const char* field, size_t room) {
  if (VARATT_IS_EXTERNAL(field)) {
    return room >= VARHDRSZ_EXTERNAL && VARATT_IS_EXTERNAL_ONDISK(field) ? VARSIZE_EXTERNAL(field)
                                                                         : SIZE_MAX;
  }
  if (VARATT_IS_SHORT(field)) return VARSIZE_SHORT(field);
  const bool has_header = room >= VARHDRSZ && (uintptr_t)field % ALIGNOF_INT == 0;
  return has_header && VARSIZE(field) >= VARHDRSZ ? VARSIZE(field) : SIZE_MAX;
}

Split heap_page_fields(const HeapPage* page, OffsetNumber item, Datum* fields, bool* nulls) {
  Page bytes = unconstify(char*, &page->copy.data[0]);
  ItemId place = PageGetItemId(bytes, item);
  HeapTupleHeader row = (HeapTupleHeader)PageGetItem(bytes, place);
  const char* data = (const char*)row + row->t_hoff;
  const size_t size = ItemIdGetLength(place) - row->t_hoff;
  TupleDesc columns = RelationGetDescr(page->table);
  const int stored_count = Min((int)HeapTupleHeaderGetNatts(row), columns->natts);
  memset(nulls, true, columns->natts);

  size_t offset = 0;
  for (int i = 0; i < stored_count; ++i) {
    if ((row->t_infomask & HEAP_HASNULL) && att_isnull(i, row->t_bits)) continue;
    const FormData_pg_attribute* column = TupleDescAttr(columns, i);
    if (offset >= size) return (Split){stored_count, i + 1, false};
    offset = att_align_pointer(offset, column->attalign, column->attlen, data + offset);
    if (offset >= size) return (Split){stored_count, i + 1, false};
    const size_t length =
        column->attlen > 0 ? (size_t)column->attlen : variable_size(data + offset, size - offset);
    if (length > size - offset) {
      const bool has_tag = column->attlen == -1 && size - offset >= VARHDRSZ_EXTERNAL;
      return (Split){stored_count, i + 1, has_tag && is_later_pointer(data + offset)};
    }
    fields[i] = fetch_att(data + offset, column->attbyval, column->attlen);
    nulls[i] = false;
    offset += length;
  }
  return (Split){stored_count, 0, false};
}

const char* split_fault(Split split) {
  if (split.bad == 0) return NULL;
  return split.at_later_pointer
             ? later_pointer_description
             : psprintf("the row can't be split into fields from column %d on", split.bad);
}

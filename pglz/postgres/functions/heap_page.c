#include "functions/heap_page.h"

#include <access/detoast.h>
#include <access/heapam.h>
#include <access/tableam.h>

#include "guard.h"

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

const char* heap_page_count(const HeapPage* page, BlockNumber* count) {
  Count job = {page->table, 0};
  const ErrorData* error = run_guarded(count_pages, &job);
  *count = job.pages;
  return error != NULL ? error->message : NULL;
}

static const char* header_fault(Page bytes, ItemId item) {
  const size_t offset = ItemIdGetOffset(item);
  const size_t size = ItemIdGetLength(item);
  if (offset < SizeOfPageHeaderData || offset != MAXALIGN(offset) || size < SizeofHeapTupleHeader ||
      offset + size > BLCKSZ) {
    return "the row's place in its page is impossible";
  }
  const HeapTupleHeaderData* row = (HeapTupleHeader)PageGetItem(bytes, item);
  const size_t bitmap =
      row->t_infomask & HEAP_HASNULL ? BITMAPLEN(HeapTupleHeaderGetNatts(row)) : 0;
  const bool fits = row->t_hoff >= SizeofHeapTupleHeader + bitmap && row->t_hoff <= size;
  return fits && row->t_hoff == MAXALIGN(row->t_hoff) ? NULL : "the row's header is damaged";
}

typedef struct Reading {
  HeapPage* page;
  /* The item to blame for an error, if any. */
  OffsetNumber item;
} Reading;

static void read_items(void* argument) {
  Reading* reading = argument;
  HeapPage* page = reading->page;
  const Buffer buffer =
      ReadBufferExtended(page->table, MAIN_FORKNUM, page->number, RBM_NORMAL, page->strategy);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  Page bytes = BufferGetPage(buffer);
  const int count = PageGetMaxOffsetNumber(bytes);
  if (count > MaxHeapTuplesPerPage) elog(ERROR, "the page claims to have %d rows", count);
  const bool all_visible = PageIsAllVisible(bytes) && !page->snapshot->takenDuringRecovery;

  for (int number = FirstOffsetNumber; number <= count; ++number) {
    ItemId item = PageGetItemId(bytes, number);
    page->visible[number] = false;
    if (!ItemIdIsNormal(item) || page->faults[number] != NULL) continue;
    page->faults[number] = header_fault(bytes, item);
    if (page->faults[number] != NULL) continue;
    HeapTupleData row = {.t_len = ItemIdGetLength(item),
                         .t_tableOid = RelationGetRelid(page->table),
                         .t_data = (HeapTupleHeader)PageGetItem(bytes, item)};
    ItemPointerSet(&row.t_self, page->number, number);
    reading->item = number;
    page->visible[number] =
        all_visible || HeapTupleSatisfiesVisibility(&row, page->snapshot, buffer);
  }
  memcpy(page->copy.data, bytes, BLCKSZ);
  page->item_count = count;
  UnlockReleaseBuffer(buffer);
}

const char* heap_page_read(HeapPage* page, BlockNumber number) {
  page->number = number;
  page->item_count = 0;
  memset(page->faults, 0, sizeof page->faults);
  /* A row with a damaged transaction id raises an error. The next try leaves that row out. */
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    Reading reading = {page, InvalidOffsetNumber};
    const ErrorData* error = run_guarded(read_items, &reading);
    if (error == NULL) return NULL;
    if (reading.item == InvalidOffsetNumber) return error->message;
    page->faults[reading.item] = error->message;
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

AttrNumber heap_page_fields(const HeapPage* page, OffsetNumber item, Datum* fields, bool* nulls) {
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
    if (offset >= size) return i + 1;
    offset = att_align_pointer(offset, column->attalign, column->attlen, data + offset);
    if (offset >= size) return i + 1;
    const size_t length =
        column->attlen > 0 ? (size_t)column->attlen : variable_size(data + offset, size - offset);
    if (length > size - offset) return i + 1;
    fields[i] = fetch_att(data + offset, column->attbyval, column->attlen);
    nulls[i] = false;
    offset += length;
  }
  return 0;
}

#include "functions/row_status.h"

#include <access/multixact.h>

IdRanges current_id_ranges(void) {
  IdRanges ranges = {.oldest = compat_oldest_transaction(), .next = ReadNextTransactionId()};
  ReadMultiXactIdRange(&ranges.oldest_multi, &ranges.next_multi);
  return ranges;
}

/* With a hint bit the id isn't looked up, so it may be of any age. */
static const char* id_fault(const char* field, TransactionId id, bool is_hinted,
                            const IdRanges* ranges) {
  if (!TransactionIdIsNormal(id)) return NULL;
  if (!TransactionIdPrecedes(id, ranges->next)) {
    return psprintf("%s %u is not before the next transaction id, %u", field, id, ranges->next);
  }
  if (!is_hinted && TransactionIdPrecedes(id, ranges->oldest)) {
    return psprintf("%s %u is before the oldest transaction id, %u", field, id, ranges->oldest);
  }
  return NULL;
}

static const char* multixact_fault(HeapTupleHeader row, const IdRanges* ranges) {
  const MultiXactId id = HeapTupleHeaderGetRawXmax(row);
  if (!MultiXactIdIsValid(id) || MultiXactIdPrecedes(id, ranges->oldest_multi) ||
      !MultiXactIdPrecedes(id, ranges->next_multi)) {
    return psprintf("multixact %u is outside the range in use, from %u up to %u", id,
                    ranges->oldest_multi, ranges->next_multi);
  }
  const TransactionId updater = HeapTupleGetUpdateXid(row);
  return TransactionIdIsValid(updater)
             ? id_fault("the updating transaction", updater, false, ranges)
             : psprintf("multixact %u has no member that updated the row", id);
}

const char* status_fault(HeapTupleHeader row, const IdRanges* ranges) {
  if (HeapTupleHeaderXminInvalid(row)) return NULL;
  const uint16 flags = row->t_infomask;
  const char* fault =
      id_fault("xmin", HeapTupleHeaderGetXmin(row), flags & HEAP_XMIN_COMMITTED, ranges);
  if (fault != NULL) return fault;
  if ((flags & HEAP_MOVED) && !(flags & HEAP_XMIN_COMMITTED)) {
    return "the row claims to be moved by a VACUUM FULL from before version 9.0";
  }
  if ((flags & HEAP_XMAX_INVALID) || HEAP_XMAX_IS_LOCKED_ONLY(flags)) return NULL;
  if (flags & HEAP_XMAX_IS_MULTI) return multixact_fault(row, ranges);
  return id_fault("xmax", HeapTupleHeaderGetRawXmax(row), flags & HEAP_XMAX_COMMITTED, ranges);
}

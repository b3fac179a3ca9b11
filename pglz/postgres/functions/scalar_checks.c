#include "functions/scalar_checks.h"

#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
#include <sys/socket.h>
#include <tsearch/ts_type.h>
#include <utils/array.h>
#include <utils/date.h>
#include <utils/geo_decls.h>
#include <utils/inet.h>
#include <utils/timestamp.h>
#include <utils/varbit.h>

#include "pglz/libpglz_heap.h"
#include "value.h"

static bool is_text(const char* bytes, size_t size) {
  return pg_verifymbstr(bytes, (int)size, true);
}

static bool is_bool(const void* value, size_t size) {
  (void)size;
  return *(const uint8*)value <= 1;
}

static bool is_name(const void* value, size_t size) {
  const size_t length = strnlen(value, size);
  return length < size && is_text(value, length);
}

static bool is_date(const void* value, size_t size) {
  (void)size;
  const DateADT date = *(const DateADT*)value;
  return DATE_NOT_FINITE(date) || IS_VALID_DATE(date);
}

static bool is_timestamp(const void* value, size_t size) {
  (void)size;
  const Timestamp moment = *(const Timestamp*)value;
  return TIMESTAMP_NOT_FINITE(moment) || IS_VALID_TIMESTAMP(moment);
}

/* It may be followed by a zone, which AT TIME ZONE can make anything. */
static bool is_time(const void* value, size_t size) {
  (void)size;
  const TimeADT time = *(const TimeADT*)value;
  return time >= 0 && time <= USECS_PER_DAY;
}

static bool is_interval(const void* value, size_t size) {
  (void)size;
  return compat_can_print_interval(value);
}

static bool is_numeric(const void* value, size_t size) {
  const libpglz_heap_field field = {LIBPGLZ_FIELD_PRESENT, value, size};
  const libpglz_heap_type type = {0, ALIGNOF_INT, LIBPGLZ_KIND_NUMERIC};
  const libpglz_heap_format format = {BLCKSZ, SERVER_BYTE_ORDER, MAXIMUM_ALIGNOF};
  return libpglz_heap_print_field(&field, &type, &format, NULL, 0).status ==
         LIBPGLZ_OUTPUT_TOO_SMALL;
}

static bool is_bit_string(const void* value, size_t size) {
  const VarBit* bits = value;
  if (size < offsetof(VarBit, bit_dat) || bits->bit_len < 0) return false;
  const size_t count = size - offsetof(VarBit, bit_dat);
  const uint64 unused = (uint64)count * BITS_PER_BYTE - (uint64)bits->bit_len;
  if (unused >= BITS_PER_BYTE) return false;
#ifdef USE_ASSERT_CHECKING
  /* Old servers left some of those set. Such a value dumps, unless an assertion stops at it. */
  if (unused != 0 && bits->bit_dat[count - 1] % (1U << unused) != 0) return false;
#endif
  return true;
}

static bool is_address(const void* value, size_t size) {
  enum { IPV4_SIZE = 4, IPV6_SIZE = 16 };
  const size_t head = VARHDRSZ + offsetof(inet_struct, ipaddr);
  if (size < head) return false;
  const inet_struct* address = &((const inet*)value)->inet_data;
  const size_t wanted = address->family == PGSQL_AF_INET    ? IPV4_SIZE
                        : address->family == PGSQL_AF_INET6 ? IPV6_SIZE
                                                            : 0;
  return wanted != 0 && size == head + wanted && address->bits <= wanted * BITS_PER_BYTE;
}

/* For a value that starts with a count, and has that many items after `head` bytes. */
static bool has_counted_items(const void* value, size_t size, size_t head, size_t item_size) {
  return size >= head && size - head == (uint64)((const uint32*)value)[1] * item_size;
}

static bool is_path(const void* value, size_t size) {
  return size > offsetof(PATH, p) &&
         has_counted_items(value, size, offsetof(PATH, p), sizeof(Point));
}

static bool is_polygon(const void* value, size_t size) {
  return size > offsetof(POLYGON, p) &&
         has_counted_items(value, size, offsetof(POLYGON, p), sizeof(Point));
}

/* A count, the least and the greatest transaction, and those in between that were running. */
static bool is_snapshot(const void* value, size_t size) {
  return has_counted_items(value, size, 2 * sizeof(uint32) + 2 * sizeof(uint64), sizeof(uint64));
}

static bool is_tsvector(const void* value, size_t size) {
  const TSVectorData* vector = value;
  if (size < DATAHDRSIZE || (uint32)vector->size > (size - DATAHDRSIZE) / sizeof(WordEntry)) {
    return false;
  }
  const char* words = STRPTR(vector);
  const size_t room = size - (size_t)(words - (const char*)value);
  /* Words may lie in any order, but not on top of each other. */
  size_t used = 0;
  for (int i = 0; i < vector->size; ++i) {
    const WordEntry entry = vector->entries[i];
    size_t end = entry.pos + entry.len;
    if (end > room || !is_text(words + entry.pos, entry.len)) return false;
    if (entry.haspos) {
      end = SHORTALIGN(end) + sizeof(uint16);
      if (end > room) return false;
      const size_t count = *(const uint16*)(words + end - sizeof(uint16));
      end += count * sizeof(WordEntryPos);
      if (count > MAXNUMPOS || end > room) return false;
    }
    used += end - entry.pos;
    if (used > room) return false;
  }
  return true;
}

/* An operator is followed by its right operand, and then by its left one unless it is NOT. So from
 * the end, the size of each operand's part of the tree is known before its operator is met. */
static bool is_tsquery(const void* value, size_t size) {
  const TSQueryData* query = value;
  if (size < HDRSIZETQ || (uint32)query->size > (size - HDRSIZETQ) / sizeof(QueryItem))
    return false;
  const size_t count = query->size;
  const QueryItem* items = (const QueryItem*)query->data;
  const char* words = (const char*)(items + count);
  const size_t room = size - (size_t)(words - (const char*)value);
  uint32* spans = palloc((count + 1) * sizeof *spans);
  spans[count] = 0;
  for (size_t i = count; i-- > 0;) {
    const QueryOperand* word = &items[i].qoperand;
    const QueryOperator* operation = &items[i].qoperator;
    spans[i] = 1;
    if (items[i].type == QI_VAL) {
      const size_t end = word->distance + word->length;
      if (end >= room || words[end] != 0 || !is_text(words + word->distance, word->length)) {
        return false;
      }
      continue;
    }
    if (items[i].type != QI_OPR || operation->oper < OP_NOT || operation->oper > OP_COUNT ||
        spans[i + 1] == 0) {
      return false;
    }
    spans[i] += spans[i + 1];
    if (operation->oper == OP_NOT) continue;
    if (operation->left != spans[i] || spans[i + spans[i]] == 0) return false;
    spans[i] += spans[i + spans[i]];
  }
  return spans[0] == count;
}

ScalarCheck scalar_check_of(Oid type) {
  static const struct {
    Oid type;
    ScalarCheck check;
  } checks[] = {{BOOLOID, is_bool},
                {NAMEOID, is_name},
                {DATEOID, is_date},
                {TIMESTAMPOID, is_timestamp},
                {TIMESTAMPTZOID, is_timestamp},
                {TIMEOID, is_time},
                {TIMETZOID, is_time},
                {INTERVALOID, is_interval},
                {NUMERICOID, is_numeric},
                {BITOID, is_bit_string},
                {VARBITOID, is_bit_string},
                {INETOID, is_address},
                {CIDROID, is_address},
                {PATHOID, is_path},
                {POLYGONOID, is_polygon},
                {PG_SNAPSHOTOID, is_snapshot},
                {TXID_SNAPSHOTOID, is_snapshot},
                {TSVECTOROID, is_tsvector},
                {TSQUERYOID, is_tsquery}};
  for (size_t i = 0; i < lengthof(checks); ++i) {
    if (checks[i].type == type) return checks[i].check;
  }
  return NULL;
}

/* pglz_salvage. */
#include "functions/salvage.h"

#include <access/transam.h>
#include <catalog/pg_type.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/multirangetypes.h>

#include "functions/row.h"
#include "functions/stored_form.h"
#include "verdict.h"

/* A value of 1 GB can have more ranges than fit in a datum. */
enum { FIRST_RANGES = 64, MAX_RANGES = 1 << 20 };

typedef struct Range {
  int32 begin;
  int32 end;
} Range;

typedef struct Ranges {
  Range* items;
  int count;
  int capacity;
  /* Ranges this close are joined. It is 0 unless there would be too many. */
  int32 gap;
} Ranges;

static void append(Ranges* ranges, Range range) {
  if (ranges->count > 0 && range.begin - ranges->items[ranges->count - 1].end <= ranges->gap) {
    ranges->items[ranges->count - 1].end = range.end;
  } else {
    ranges->items[ranges->count++] = range;
  }
}

/* The library calls this, so it may raise no error. */
static bool make_room(Ranges* ranges) {
  while (ranges->count == MAX_RANGES) {
    ranges->gap = 2 * ranges->gap + 1;
    ranges->count = 0;
    for (int i = 0; i < MAX_RANGES; ++i) append(ranges, ranges->items[i]);
  }
  if (ranges->count < ranges->capacity) return true;
  ranges->capacity = Max(2 * ranges->capacity, FIRST_RANGES);
  Range* items = palloc_extended(ranges->capacity * sizeof *items, MCXT_ALLOC_NO_OOM);
  if (items == NULL) return false;
  if (ranges->items != NULL) {
    memcpy(items, ranges->items, ranges->count * sizeof *items);
    pfree(ranges->items);
  }
  ranges->items = items;
  return true;
}

static Datum as_multirange(const Ranges* ranges) {
  TypeCacheEntry* type = lookup_type_cache(INT4RANGEOID, TYPECACHE_RANGE_INFO);
  RangeType** items = palloc(ranges->count * sizeof(RangeType*));
  for (int i = 0; i < ranges->count; ++i) {
    RangeBound begin = {
        .val = Int32GetDatum(ranges->items[i].begin), .inclusive = true, .lower = true};
    RangeBound end = {.val = Int32GetDatum(ranges->items[i].end)};
    items[i] = compat_serialize_range(type, &begin, &end);
  }
  return PointerGetDatum(make_multirange(INT4MULTIRANGEOID, type, ranges->count, items));
}

typedef struct Saved {
  char* next;
  Ranges unknown;
  Ranges suspect;
} Saved;

static bool save_bytes(void* context, const void* bytes, size_t size) {
  Saved* saved = context;
  memcpy(saved->next, bytes, size);
  saved->next += size;
  return true;
}

static bool save_doubt(void* context, size_t offset, size_t size, libpglz_toast_doubt doubt) {
  Saved* saved = context;
  Ranges* ranges = doubt == LIBPGLZ_DOUBT_SUSPECT ? &saved->suspect : &saved->unknown;
  if (!make_room(ranges)) return false;
  append(ranges, (Range){(int32)offset, (int32)(offset + size)});
  return true;
}

Salvaged salvage_value(StoredValue* value) {
  bytea* bytes = palloc(VARHDRSZ + value->header.raw_size);
  SET_VARSIZE(bytes, VARHDRSZ + value->header.raw_size);
  Saved saved = {.next = VARDATA(bytes)};
  const libpglz_toast_salvage_sink sink = {save_bytes, save_doubt, &saved};
  libpglz_toast_salvage_report report;
  value->survives_read_errors = true;
  libpglz_toast_reader_refuse_repeats(value->reader, false);
  libpglz_result result = libpglz_toast_reader_salvage(value->reader, &sink, NULL, &report);
  /* save_doubt() gave up, unless value_ok() has a cancel request to raise. */
  if (result.status == LIBPGLZ_CANCELLED) result.status = LIBPGLZ_OUT_OF_MEMORY;
  if (!value_ok(value, result)) value_raise(value);
  return (Salvaged){bytes, as_multirange(&saved.unknown), as_multirange(&saved.suspect)};
}

/* A row's bytes include its dropped columns, and another extension's type may hide what it holds.
 */
static void require_open_type(Oid type) {
  const Oid element = get_base_element_type(type);
  const Oid base = getBaseType(OidIsValid(element) ? element : type);
  if ((base < FirstGenbkiObjectId && get_typtype(base) == TYPTYPE_BASE) || superuser()) return;
  ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
          errmsg("only a superuser may see the bytes of type %s", format_type_be(type)));
}

PG_FUNCTION_INFO_V1(pglz_sql_salvage);
Datum pglz_sql_salvage(PG_FUNCTION_ARGS) {
  require_open_type(stored_argument_type(fcinfo));
  const ContentRule rule = stored_argument_rule(fcinfo);
  StoredValue* value = value_create();
  const Verdict verdict = judge_value(value, PG_GETARG_DATUM(0), &rule);
  const bool has_header = judge_header(value, PG_GETARG_DATUM(0)).damage == NULL;
  const Salvaged left = has_header ? salvage_value(value) : (Salvaged){0};
  value_destroy(value);

  Row row = {0};
  row_add(&row, has_header, PointerGetDatum(left.bytes));
  row_add(&row, has_header, left.unknown);
  row_add(&row, has_header, left.suspect);
  row_add_text(&row, verdict.damage);
  return row_finish(&row, fcinfo);
}

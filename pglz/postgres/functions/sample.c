/* The sample has two stages, since a few large values often hold most of a column's bytes. The
 * first takes some pages of the table, and adds up the sizes in their values' headers. The second
 * lays those values end to end, cuts that line into equal parts, and compresses the value at a
 * random point of each part. So a value's chance goes with its size, and it stands for one part's
 * bytes. */
#include "functions/sample.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <access/toast_compression.h>
#include <common/hashfn.h>
#include <portability/instr_time.h>
#include <utils/builtins.h>
#include <utils/memutils.h>

#include "functions/compression.h"

/* SAMPLE_BYTES take about a second at level `best`. */
enum { SAMPLE_PAGES = 4096, SAMPLE_BYTES = 16 << 20, MIN_PARTS = 8, MAX_PARTS = 2000 };

typedef struct Sample {
  const Column* column;
  /* How many pages of the table each sampled one stands for. */
  double scale;
  Estimate estimate;
  /* The sum of raw size times stored size, which tells how large a chosen value will be. */
  double weighted_raw_size;
  /* 0 if every value is measured. */
  double part_size;
  uint32 parts_done;
  double passed;
  void (*take)(struct Sample* sample, Datum datum);
  StoredValue* header_reader;
  MemoryContext scratch;
} Sample;

bool server_has_lz4(void) {
#ifdef USE_LZ4
  return true;
#else
  return false;
#endif
}

/* 0 if the header is damaged. */
static double open_header(Sample* sample, Datum datum) {
  StoredValue* value = sample->header_reader;
  return value_open(value, datum) ? (double)stored_size_of(value->datum) * sample->scale : 0;
}

static void count_value(Sample* sample, Datum datum) {
  const double size = open_header(sample, datum);
  const libpglz_toast_header* header = &sample->header_reader->header;
  sample->estimate.damaged += size == 0;
  if (size == 0) return;
  sample->estimate.size += size;
  sample->estimate.raw_size += (double)header->raw_size * sample->scale;
  if (header->method == LIBPGLZ_METHOD_LZ4) sample->estimate.size_in_lz4 += size;
  if (header->form != LIBPGLZ_FORM_EXTERNAL) sample->estimate.inline_size += size;
  sample->weighted_raw_size += (double)header->raw_size * size;
}

static double seconds_since(instr_time start) {
  instr_time now;
  INSTR_TIME_SET_CURRENT(now);
  INSTR_TIME_SUBTRACT(now, start);
  return INSTR_TIME_GET_DOUBLE(now);
}

/* Null if the value would stay as it is. The server leaves small rows uncompressed. */
static struct varlena* rewritten(StoredValue* value, struct varlena* plain, Way way) {
  if (way != AS_LZ4) {
    return compress_smaller(value, plain,
                            way == AS_BEST ? LIBPGLZ_LEVEL_BEST : LIBPGLZ_LEVEL_BALANCED);
  }
  const libpglz_toast_header* header = &value->header;
  if (!server_has_lz4() || header->method == LIBPGLZ_METHOD_LZ4 ||
      (header->method == LIBPGLZ_METHOD_NONE && header->form != LIBPGLZ_FORM_EXTERNAL)) {
    return NULL;
  }
  if (VARSIZE(plain) <= TOAST_TUPLE_THRESHOLD) return plain;
  const Datum lz4 = toast_compress_datum(PointerGetDatum(plain), TOAST_LZ4_COMPRESSION);
  return DatumGetPointer(lz4) != NULL ? (struct varlena*)DatumGetPointer(lz4) : plain;
}

/* The value stands for `count` of its like. */
static void measure(Sample* sample, Datum datum, double count) {
  instr_time start;
  INSTR_TIME_SET_CURRENT(start);
  StoredValue* value = value_create();
  struct varlena* plain = sound_plain_value(value, datum, &sample->column->rule);
  const double reading = seconds_since(start);
  ++sample->estimate.measured;
  sample->estimate.damaged += plain == NULL;
  for (Way way = 0; way < WAY_COUNT && plain != NULL; ++way) {
    Outcome* outcome = &sample->estimate.outcomes[way];
    INSTR_TIME_SET_CURRENT(start);
    const struct varlena* result = rewritten(value, plain, way);
    outcome->seconds += count * (reading + seconds_since(start));
    if (result == NULL) continue;
    const double size = (double)size_in_place_of(value->datum, result);
    outcome->size += count * (size - (double)stored_size_of(value->datum));
    outcome->changed_rows += count;
    outcome->changed_size += count * size;
  }
}

static double next_point(const Sample* sample) {
  const double within_part = (double)hash_bytes_uint32(sample->parts_done) / PG_UINT32_MAX;
  return (sample->parts_done + within_part) * sample->part_size;
}

static void measure_if_chosen(Sample* sample, Datum datum) {
  const double size = open_header(sample, datum);
  sample->passed += size;
  double stands_for = sample->part_size == 0 ? size : 0;
  for (; sample->part_size > 0 && next_point(sample) < sample->passed; ++sample->parts_done) {
    stands_for += sample->part_size;
  }
  if (stands_for > 0) measure(sample, datum, stands_for / size * sample->scale);
}

static void take_rows(void* context, const SPITupleTable* rows) {
  Sample* sample = context;
  MemoryContext callers = MemoryContextSwitchTo(sample->scratch);
  if (sample->take == count_value) sample->estimate.rows += (double)rows->numvals * sample->scale;
  for (uint64 row = 0; row < rows->numvals; ++row) {
    CHECK_FOR_INTERRUPTS();
    bool is_null = false;
    const Datum datum = SPI_getbinval(rows->vals[row], rows->tupdesc, 1, &is_null);
    if (!is_null) sample->take(sample, datum);
    MemoryContextReset(sample->scratch);
  }
  MemoryContextSwitchTo(callers);
}

static double part_size(const Sample* sample) {
  const Estimate* estimate = &sample->estimate;
  if (estimate->raw_size / sample->scale <= SAMPLE_BYTES) return 0;
  const double parts = SAMPLE_BYTES / (sample->weighted_raw_size / estimate->size);
  return estimate->size / Max(MIN_PARTS, (int)Min(parts, MAX_PARTS));
}

Estimate estimate_column(Relation table, const Column* column) {
  Sample sample = {.column = column,
                   .header_reader = value_create(),
                   .scratch = AllocSetContextCreate(CurrentMemoryContext, "pglz sample",
                                                    ALLOCSET_DEFAULT_SIZES)};
  const List* family = table_family(RelationGetRelid(table), AccessShareLock);
  ListCell* member = NULL;
  foreach (member, family) sample.estimate.pages += page_count_of(lfirst_oid(member));
  sample.scale = Max(sample.estimate.pages / SAMPLE_PAGES, 1);
  const char* query =
      psprintf("SELECT %s FROM %s TABLESAMPLE pg_catalog.system ('%g') REPEATABLE ('0')",
               quote_identifier(NameStr(column->name)), quoted_name(table), 100 / sample.scale);

  sample.take = count_value;
  for_each_rows(query, take_rows, &sample);
  for (Way way = 0; way < WAY_COUNT; ++way)
    sample.estimate.outcomes[way].size = sample.estimate.size;
  sample.part_size = part_size(&sample);
  sample.take = measure_if_chosen;
  for_each_rows(query, take_rows, &sample);
  value_destroy(sample.header_reader);
  MemoryContextDelete(sample.scratch);
  return sample.estimate;
}

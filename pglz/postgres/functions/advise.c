/* pglz_advise. */
#include "functions/sample.h"

#include <access/table.h>
#include <math.h>
#include <utils/timestamp.h>

#include "functions/obstacles.h"
#include "functions/row.h"

/* A rewrite must save this share of the column, and a few pages. */
static const double worthwhile_share = 0.10;
enum { WORTHWHILE_BYTES = 8 * BLCKSZ };
/* A slower way must save this much more of the column than a faster one. */
static const double margin = 0.03;

typedef struct Advice {
  const char* action;
  /* Whose cost is shown. */
  Way way;
  const char* reason;
} Advice;

static bool is_worthwhile(double before, double after) {
  return before - after >= Max(worthwhile_share * before, WORTHWHILE_BYTES);
}

static double percent_saved(const Estimate* estimate, Way way) {
  return 100 * (1 - estimate->outcomes[way].size / estimate->size);
}

static Advice advise(const Estimate* estimate, const char* obstacle) {
  const double now = estimate->size;
  const double balanced = estimate->outcomes[AS_BALANCED].size;
  const double best = estimate->outcomes[AS_BEST].size;
  const Outcome* lz4 = &estimate->outcomes[AS_LZ4];
  if (estimate->measured == 0) return (Advice){"nothing", AS_BEST, "the sample has no values"};
  if (obstacle != NULL) return (Advice){"nothing", AS_BEST, obstacle};

  if (is_worthwhile(now, lz4->size) && lz4->size <= best + margin * now) {
    return (Advice){"lz4", AS_LZ4,
                    "lz4 saves about as much or more, is faster, and outlasts a dump and restore"};
  }
  if (!is_worthwhile(now, best)) {
    return (Advice){"nothing", AS_BEST, "a rewrite would save too little"};
  }
  const Way way =
      is_worthwhile(now, balanced) && balanced <= best + margin * now ? AS_BALANCED : AS_BEST;
  const bool is_lz4_now = estimate->size_in_lz4 > now / 2;
  return (Advice){way == AS_BEST ? "best" : "balanced", way,
                  psprintf("it saves %.0f%%%s", percent_saved(estimate, way),
                           is_lz4_now ? ", but the server reads pglz more slowly than lz4" : "")};
}

static void add_bytes(Row* row, bool known, double size) {
  row_add(row, known, Int64GetDatum(llround(size)));
}

static void advise_column(ReturnSetInfo* results, Relation table, const Column* column) {
  const Estimate estimate = estimate_column(table, column);
  const Advice advice = advise(&estimate, why_not_updatable(table, NameStr(column->name)));
  const Outcome* cost = &estimate.outcomes[advice.way];
  /* An UPDATE writes the rest of the row again too. */
  const double row_size = estimate.rows > 0 ? Min(estimate.pages / estimate.rows, 1) * BLCKSZ : 0;
  const double inline_share = estimate.rows > 0 ? estimate.inline_size / estimate.rows : 0;
  const Interval time = {.time = llround(cost->seconds * USECS_PER_SEC)};

  Row row = {0};
  row_add(&row, true, NameGetDatum(&column->name));
  row_add(&row, true, Int64GetDatum(estimate.measured));
  add_bytes(&row, true, estimate.size);
  add_bytes(&row, true, estimate.outcomes[AS_BALANCED].size);
  add_bytes(&row, true, estimate.outcomes[AS_BEST].size);
  add_bytes(&row, server_has_lz4(), estimate.outcomes[AS_LZ4].size);
  add_bytes(&row, true, cost->changed_size + cost->changed_rows * Max(row_size - inline_share, 0));
  row_add(&row, true, PointerGetDatum(&time));
  row_add_text(&row, advice.action);
  row_add_text(&row,
               estimate.damaged == 0
                   ? advice.reason
                   : psprintf("%s; some values are damaged: run pglz_check()", advice.reason));
  row_set_add(results, &row);
}

PG_FUNCTION_INFO_V1(pglz_sql_advise);
Datum pglz_sql_advise(PG_FUNCTION_ARGS) {
  require_argument(fcinfo, 0, "table");
  ReturnSetInfo* results = row_set_begin(fcinfo);
  Relation table = open_table(PG_GETARG_OID(0), ACL_SELECT, AccessShareLock);
  warn_of_hidden_rows(table);
  SPI_connect();
  const List* columns = readable_columns(table, compressible_column);
  ListCell* column = NULL;
  foreach (column, columns) advise_column(results, table, lfirst(column));
  SPI_finish();
  table_close(table, NoLock);
  return (Datum)0;
}

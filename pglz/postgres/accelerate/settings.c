#include "accelerate/settings.h"

#include <miscadmin.h>
#include <nodes/parsenodes.h>
#include <utils/acl.h>
#include <utils/guc.h>
#include <utils/rls.h>

enum { KILOBYTE = 1024, DEFAULT_CACHE_KILOBYTES = 32 * 1024 };

bool accelerate_enabled = false;
Counters hidden_counters;

static Counters shown_counters;
static int cache_kilobytes = DEFAULT_CACHE_KILOBYTES;
static char* unused_stats_value;

size_t cache_limit(void) {
  return (size_t)cache_kilobytes * KILOBYTE;
}

static bool may_read_all(Oid table) {
  bool dropped = false; /* A partition that was pruned need not be locked. */
  return pg_class_aclcheck_ext(table, GetUserId(), ACL_SELECT, &dropped) == ACLCHECK_OK &&
         check_enable_rls(table, InvalidOid, true) != RLS_ENABLED;
}

Counters* counters_for(const List* range_table) {
  /* A function that runs as its owner. */
  if (GetUserId() != GetOuterUserId()) return &hidden_counters;
  for (int i = 0; i < list_length(range_table); ++i) {
    const RangeTblEntry* entry = list_nth(range_table, i);
    if (entry->rtekind == RTE_RELATION && !may_read_all(entry->relid)) return &hidden_counters;
  }
  return &shown_counters;
}

static const char* show_stats(void) {
  const Counters* totals = &shown_counters;
  return psprintf("{\"values_decoded\": " UINT64_FORMAT ", \"cache_hits\": " UINT64_FORMAT
                  ", \"bytes_decoded\": " UINT64_FORMAT ", \"bytes_skipped\": " UINT64_FORMAT
                  ", \"chunks_fetched\": " UINT64_FORMAT ", \"chunks_skipped\": " UINT64_FORMAT "}",
                  totals->values_decoded, totals->cache_hits, totals->bytes_decoded,
                  totals->bytes_skipped, totals->chunks_fetched, totals->chunks_skipped);
}

void define_settings(void) {
  DefineCustomBoolVariable("pglz.accelerate", "Speeds up queries that read large values.", NULL,
                           &accelerate_enabled, false, PGC_USERSET, 0, NULL, NULL, NULL);
  DefineCustomIntVariable("pglz.cache_size",
                          "Sets the most memory in which a query keeps values that it has decoded.",
                          NULL, &cache_kilobytes, DEFAULT_CACHE_KILOBYTES, 0, MAX_KILOBYTES,
                          PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
  /* A setting, and not a function, so that it needs no CREATE EXTENSION. */
  DefineCustomStringVariable("pglz.stats", "Shows what pglz.accelerate has done in this session.",
                             NULL, &unused_stats_value, "", PGC_INTERNAL,
                             GUC_NO_SHOW_ALL | GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE, NULL, NULL,
                             show_stats);
  compat_reserve_settings("pglz");
}

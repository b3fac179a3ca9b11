#include "accelerate/settings.h"

#include <access/xlog.h>
#include <utils/guc.h>

#include "accelerate/counters.h"

enum { KILOBYTE = 1024, DEFAULT_CACHE_KILOBYTES = 32 * 1024 };

bool accelerate_enabled = false;

static bool trusts_unchecked_pages = false;
static int cache_kilobytes = DEFAULT_CACHE_KILOBYTES;
static char* unused_stats_value;

size_t cache_limit(void) {
  return (size_t)cache_kilobytes * KILOBYTE;
}

bool may_skip_checks(void) {
  return trusts_unchecked_pages || (DataChecksumsEnabled() && !ignore_checksum_failure);
}

void define_settings(void) {
  DefineCustomBoolVariable("pglz.accelerate", "Speeds up queries that read large values.", NULL,
                           &accelerate_enabled, false, PGC_USERSET, 0, NULL, NULL, NULL);
  DefineCustomBoolVariable("pglz.trust_unchecked_pages",
                           "Lets a read skip the rest of a value although pages have no checksums.",
                           NULL, &trusts_unchecked_pages, false, PGC_SUSET, 0, NULL, NULL, NULL);
  DefineCustomIntVariable("pglz.cache_size",
                          "Sets the most memory in which a session keeps decoded values.", NULL,
                          &cache_kilobytes, DEFAULT_CACHE_KILOBYTES, 0, MAX_KILOBYTES, PGC_USERSET,
                          GUC_UNIT_KB, NULL, NULL, NULL);
  /* A setting, and not a function, so that it needs no CREATE EXTENSION. */
  DefineCustomStringVariable("pglz.stats", "Shows what pglz.accelerate has done in this session.",
                             NULL, &unused_stats_value, "", PGC_INTERNAL,
                             GUC_NO_SHOW_ALL | GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE, NULL, NULL,
                             counters_as_json);
  compat_reserve_settings("pglz");
}

/* A place in a query where an allowed function is called. */
#ifndef PGLZ_ACCELERATE_SITE_H
#define PGLZ_ACCELERATE_SITE_H

#include "accelerate/allowlist.h"
#include "accelerate/cache.h"
#include "pglz/libpglz_jsonb.h"

/* What one jsonb look-up hands to the next in a chain, in place of the part that it found. */
typedef struct Handover {
  /* That of a pointer into memory, so that it counts as toasted. Nothing else ever sees it. */
  char header[VARHDRSZ_EXTERNAL];
  Datum document;
  libpglz_jsonb_node node;
} Handover;

typedef struct Site {
  /* A copy of the function's, but for its address. It comes first, so that a call's `flinfo` is the
   * site. */
  FmgrInfo function;
  PGFunction original;
  ReadKind kind;
  ValueCache* cache;
  CacheHint hints[2];

  /* The look-up that takes this one's result as its document, if there is one. */
  struct Site* next_in_chain;
  Handover received;

  /* For leaving calls to the server where we would gain nothing. */
  bool was_called;
  int calls_to_pass_on;
} Site;

/* Whether the first argument of its call is the result of one call or subscript. That comes from
 * one step, and is seldom a stored value. */
bool takes_result(const FmgrInfo* function);

/* Sets up a site, which is all zeros, in place of `function`. */
void site_init(Site* site, const FmgrInfo* function, ReadKind kind, ValueCache* cache);

/* Makes `function` itself lead to a new site, for callers that make their own call frames. */
void site_divert(FmgrInfo* function, ReadKind kind, ValueCache* cache);

/* Calls the original on decoded copies of the arguments [first, end). */
Datum site_call_on_whole(Site* site, FunctionCallInfo fcinfo, int first, int end);

#endif

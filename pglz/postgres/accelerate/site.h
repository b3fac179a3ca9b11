/* A place in a query where an allowed function is called. */
#ifndef PGLZ_ACCELERATE_SITE_H
#define PGLZ_ACCELERATE_SITE_H

#include "accelerate/read_kind.h"
#include "accelerate/whole.h"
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
  /* For the calls that may gain. */
  PGFunction read;
  ReadKind kind;
  /* A bit for each argument that may be a stored value. */
  uint64 arguments;
  CacheUser* user;
  CacheHint hints[2];
  /* Whatever `read` keeps from call to call, in the function's memory. */
  void* state;

  /* The look-up that takes this one's result as its document, if there is one. */
  struct Site* next_in_chain;
  Handover received;
  /* Whether the last look-up gave a large array or object as text. */
  bool prints_containers;
} Site;

enum { MAX_SITE_ARGUMENTS = 64 };

/* Which calls go to a site's `read`. The others cost a test and a jump to the server's function. */
typedef enum Gate {
  IF_TOASTED,
  /* For a strict function's first argument. */
  IF_LARGE,
  EVERY_CALL
} Gate;

static inline Site* site_of(FunctionCallInfo fcinfo) {
  return (Site*)fcinfo->flinfo;
}

/* Sets up a site, which is all zeros but for `arguments` and `read`, in place of `function`. */
void site_init(Site* site, const FmgrInfo* function, ReadKind kind, Gate gate, CacheUser* user);

/* Makes `function` itself lead to its site, for callers that make their own call frames. */
void site_divert(FmgrInfo* function, Site* site);

/* Whether the first argument of its call is the result of one call or subscript. That comes from
 * one step, and is seldom a stored value. */
bool takes_result(const FmgrInfo* function);

/* Calls the original on decoded copies of the site's arguments. */
Datum call_on_whole(PG_FUNCTION_ARGS);

/* The same for a function that reads only in its first call. */
bool gains_in_first_call(FunctionCallInfo fcinfo);
Datum call_on_whole_once(PG_FUNCTION_ARGS);

/* Calls the original with another value for one argument. */
Datum call_with(FunctionCallInfo fcinfo, int argument, Datum value);

#endif

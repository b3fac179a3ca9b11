/* Moves through a stored document, and decodes only as far as it has to look.
 *
 * In a chain such as v->'a'->'b'->>'c', each look-up but the last hands over only where its part
 * lies in the document, and the next goes on from there. The document is found in the cache again
 * at each step, so nothing is held in between. */
#ifndef PGLZ_READS_JSONB_LOOKUP_H
#define PGLZ_READS_JSONB_LOOKUP_H

#include "accelerate/site.h"

#include <utils/jsonb.h>

#include "reads/printing.h"

typedef libpglz_jsonb_node JsonbNode;

/* One call. */
typedef struct Lookup {
  Site* site;
  /* Null for a subscript. */
  FunctionCallInfo call;
  int argument;
  Datum document;
  /* Absent for the document's root. */
  JsonbNode start;
  /* For the function that answers. */
  const void* question;

  CachedValue* entry;
  Datum result;
  bool is_null;
} Lookup;

/* The functions that return a bool or a pointer give false or null after a failure of the value. */

/* Sets the result. `node` is where the look-up starts. It may be called again after a failure. */
typedef bool (*LookupAnswer)(Lookup* lookup, JsonbNode node);

/* For a toasted or large document. False if the server's own function should have it. */
bool is_lookup_worthwhile(Site* site, Datum document);

/* Whether the first argument is no datum, but the place of a part. */
static inline bool has_handover(FunctionCallInfo fcinfo) {
  return PG_GETARG_DATUM(0) == PointerGetDatum(&site_of(fcinfo)->received);
}

void lookup_run(Lookup* lookup, LookupAnswer answer);

/* Answers a site's call, whose document is in that argument, unless the server is quicker. */
Datum lookup_call(FunctionCallInfo fcinfo, int argument, LookupAnswer answer, const void* question);

/* Turns LIBPGLZ_JSONB_CONTAINER into an array or an object. */
bool lookup_identify(CachedValue* entry, JsonbNode* node);
/* These leave an absent node if there is none. */
bool lookup_key(CachedValue* entry, JsonbNode* node, Bytes key);
bool lookup_element(CachedValue* entry, JsonbNode* node, int32 index);

static inline bool is_container(JsonbNode node) {
  return node.type == LIBPGLZ_JSONB_ARRAY || node.type == LIBPGLZ_JSONB_OBJECT ||
         node.type == LIBPGLZ_JSONB_CONTAINER;
}

/* A copy of the node as a document of its own. */
Jsonb* lookup_extract(CachedValue* entry, JsonbNode node);

/* The same bytes, in place if the whole document is decoded. */
bool lookup_view(CachedValue* entry, JsonbNode node, Bytes* bytes);

typedef enum Containment { CONTAINS, LACKS, TOO_DEEP, FAILED } Containment;

/* What `node @> pattern` gives. */
Containment lookup_contains(CachedValue* entry, JsonbNode node, const Jsonb* pattern);

/* Answers with the server's function, on all of what the look-up starts at. */
bool lookup_ask_server(Lookup* lookup);

/* The same, on another document. */
void lookup_ask_server_about(Lookup* lookup, const void* document);

#endif

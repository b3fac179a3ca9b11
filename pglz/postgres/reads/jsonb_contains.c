/* We follow the keys of the pattern's objects, so that only the parts under them are decoded. The
 * library compares those. */
#include "reads/jsonb_contains.h"

#include "reads/jsonb_lookup.h"

/* A deeper pattern goes to the server, so that its own stack decides what is too deep. */
enum { MAX_FOLLOWED_DEPTH = 32 };

static Containment compare_object(CachedValue* entry, JsonbNode object, JsonbContainer* wanted,
                                  int depth);

static Containment compare_value(CachedValue* entry, JsonbNode node, JsonbValue* wanted,
                                 int depth) {
  const bool wants_container = wanted->type == jbvBinary;
  /* Only at the top does an array contain a scalar. */
  if (node.type == LIBPGLZ_JSONB_ABSENT || is_container(node) != wants_container) return LACKS;
  if (wants_container && JsonContainerIsObject(wanted->val.binary.data)) {
    return compare_object(entry, node, wanted->val.binary.data, depth + 1);
  }
  /* Most strings differ in their length, which takes no decoding to see. */
  if (wanted->type == jbvString && node.size != (size_t)wanted->val.string.len) return LACKS;
  return lookup_contains(entry, node, JsonbValueToJsonb(wanted));
}

static Containment compare_object(CachedValue* entry, JsonbNode object, JsonbContainer* wanted,
                                  int depth) {
  if (!lookup_identify(entry, &object)) return FAILED;
  if (object.type != LIBPGLZ_JSONB_OBJECT) return LACKS;
  if (depth > MAX_FOLLOWED_DEPTH) return TOO_DEEP;
  JsonbIterator* pairs = JsonbIteratorInit(wanted);
  JsonbValue item;
  JsonbIteratorNext(&pairs, &item, true);
  Containment outcome = CONTAINS;
  while (outcome == CONTAINS && JsonbIteratorNext(&pairs, &item, true) == WJB_KEY) {
    JsonbNode found = object;
    if (!lookup_key(entry, &found, (Bytes){item.val.string.val, item.val.string.len})) {
      return FAILED;
    }
    JsonbIteratorNext(&pairs, &item, true);
    outcome = compare_value(entry, found, &item, depth);
  }
  return outcome;
}

static bool answer_contains(Lookup* lookup, JsonbNode node) {
  Jsonb* pattern = (Jsonb*)lookup->question;
  const Containment outcome = JB_ROOT_IS_OBJECT(pattern)
                                  ? compare_object(lookup->entry, node, &pattern->root, 0)
                                  : lookup_contains(lookup->entry, node, pattern);
  if (outcome == TOO_DEEP) return lookup_ask_server(lookup);
  lookup->result = BoolGetDatum(outcome == CONTAINS);
  return outcome != FAILED;
}

Datum read_containment(PG_FUNCTION_ARGS) {
  const int document = site_of(fcinfo)->kind == JSONB_CONTAINS ? 0 : 1;
  if (!has_handover(fcinfo) && is_toasted(PG_GETARG_DATUM(1 - document))) {
    return call_on_whole(fcinfo);
  }
  return lookup_call(fcinfo, document, answer_contains, PG_GETARG_JSONB_P(1 - document));
}

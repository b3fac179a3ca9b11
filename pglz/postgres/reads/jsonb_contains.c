/* An object contains another if it has each of its keys, with an equal scalar or a container that
 * contains the other's. We follow the keys. Arrays and numbers are compared by the server. */
#include "reads/jsonb_contains.h"

#include <utils/builtins.h>

#include "reads/jsonb_lookup.h"

/* A deeper template goes to the server, so that its own stack decides what is too deep. */
enum { MAX_TEMPLATE_DEPTH = 32 };

typedef enum Outcome { CONTAINS, LACKS, ASK_SERVER, FAILED } Outcome;

static Outcome outcome_of(bool contains) {
  return contains ? CONTAINS : LACKS;
}

static Outcome compare_by_server(Lookup* lookup, JsonbNode node, JsonbValue* wanted) {
  if (!is_worth_extracting(lookup, node)) return ASK_SERVER;
  const Jsonb* part = lookup_extract_checked(lookup->entry, node);
  if (part == NULL) return FAILED;
  return outcome_of(DatumGetBool(DirectFunctionCall2(jsonb_contains, PointerGetDatum(part),
                                                     PointerGetDatum(JsonbValueToJsonb(wanted)))));
}

static Outcome compare_string(CachedValue* entry, JsonbNode node, const JsonbValue* wanted) {
  if (node.type != LIBPGLZ_JSONB_STRING || node.size != (size_t)wanted->val.string.len) {
    return LACKS;
  }
  if (!cached_prepare_slice(entry, node.offset, node.size)) return FAILED;
  const struct varlena* found = value_slice(entry->value, node.offset, node.size);
  if (found == NULL) return FAILED;
  return outcome_of(memcmp(VARDATA(found), wanted->val.string.val, node.size) == 0);
}

static Outcome compare_objects(Lookup* lookup, JsonbNode object, JsonbContainer* wanted, int depth);

static Outcome compare(Lookup* lookup, JsonbNode node, JsonbValue* wanted, int depth) {
  switch (wanted->type) {
    case jbvNull:
      return outcome_of(node.type == LIBPGLZ_JSONB_NULL);
    case jbvBool:
      return outcome_of(node.type ==
                        (wanted->val.boolean ? LIBPGLZ_JSONB_TRUE : LIBPGLZ_JSONB_FALSE));
    case jbvString:
      return compare_string(lookup->entry, node, wanted);
    case jbvNumeric:
      return node.type == LIBPGLZ_JSONB_NUMBER ? compare_by_server(lookup, node, wanted) : LACKS;
    default:
      if (!lookup_identify(lookup->entry, &node)) return FAILED;
      if (JsonContainerIsObject(wanted->val.binary.data)) {
        return compare_objects(lookup, node, wanted->val.binary.data, depth + 1);
      }
      return node.type == LIBPGLZ_JSONB_ARRAY ? compare_by_server(lookup, node, wanted) : LACKS;
  }
}

static Outcome compare_objects(Lookup* lookup, JsonbNode object, JsonbContainer* wanted,
                               int depth) {
  if (object.type != LIBPGLZ_JSONB_OBJECT) return LACKS;
  if (depth > MAX_TEMPLATE_DEPTH) return ASK_SERVER;
  JsonbIterator* pairs = JsonbIteratorInit(wanted);
  JsonbValue item;
  JsonbIteratorNext(&pairs, &item, true);
  Outcome outcome = CONTAINS;
  while (outcome == CONTAINS && JsonbIteratorNext(&pairs, &item, true) == WJB_KEY) {
    JsonbNode found = object;
    if (!lookup_key(lookup->entry, &found, (Bytes){item.val.string.val, item.val.string.len})) {
      return FAILED;
    }
    JsonbIteratorNext(&pairs, &item, true);
    outcome = compare(lookup, found, &item, depth);
  }
  return outcome;
}

static bool answer_contains(Lookup* lookup, JsonbNode node) {
  Jsonb* template = (Jsonb*)lookup->question;
  if (!lookup_identify(lookup->entry, &node)) return false;
  const Outcome outcome =
      JB_ROOT_IS_OBJECT(template) ? compare_objects(lookup, node, &template->root, 0) : ASK_SERVER;
  if (outcome == ASK_SERVER) return lookup_ask_server(lookup);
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

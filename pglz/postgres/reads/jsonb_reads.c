#include "reads/jsonb_reads.h"

#include <catalog/pg_type.h>
#include <common/string.h>
#include <utils/array.h>
#include <utils/builtins.h>

/* The elements of an array of text. */
typedef struct Texts {
  const Datum* items;
  /* Null if none is. */
  const bool* nulls;
  int count;
} Texts;

static Texts texts_of(Datum array) {
  Datum* items = NULL;
  bool* nulls = NULL;
  int count = 0;
  deconstruct_array(DatumGetArrayTypeP(array), TEXTOID, -1, false, TYPALIGN_INT, &items, &nulls,
                    &count);
  return (Texts){items, nulls, count};
}

static Bytes key_of(Datum datum) {
  return bytes_of(PointerGetDatum(DatumGetTextPP(datum)));
}

static bool gives_text(ReadKind kind) {
  return kind == JSONB_KEY_TEXT || kind == JSONB_ELEMENT_TEXT || kind == JSONB_PATH_TEXT;
}

static bool give_text(Lookup* lookup, JsonbNode node) {
  CachedValue* entry = lookup->entry;
  if (node.type == LIBPGLZ_JSONB_STRING) {
    if (!cached_prepare_slice(entry, node.offset, node.size)) return false;
    lookup->result = PointerGetDatum(value_slice(entry->value, node.offset, node.size));
    return lookup->result != 0;
  }
  Bytes part;
  if (!lookup_view(entry, node, &part)) return false;
  StringInfoData printed;
  start_text(&printed, node.size);
  const bool fits = append_jsonb(&printed, part);
  lookup->result = finish_text(&printed);
  if (fits) return true;
  pfree(printed.data);
  return lookup_ask_server(lookup);
}

static bool give(Lookup* lookup, JsonbNode node) {
  Site* site = lookup->site;
  const bool as_text = gives_text(site->kind);
  site->prints_containers = as_text && is_container(node) && node.size >= MIN_LARGE_SIZE;
  lookup->is_null =
      node.type == LIBPGLZ_JSONB_ABSENT || (as_text && node.type == LIBPGLZ_JSONB_NULL);
  if (lookup->is_null) return true;
  if (as_text) return give_text(lookup, node);

  /* A document that the cache won't keep would be decoded afresh for each step. */
  Site* next = site->next_in_chain;
  if (next != NULL && cached_fits(lookup->entry)) {
    next->received.document = lookup->document;
    next->received.node = node;
    lookup->result = PointerGetDatum(&next->received);
  } else {
    lookup->result = PointerGetDatum(lookup_extract(lookup->entry, node));
  }
  return lookup->result != 0;
}

static bool answer_key(Lookup* lookup, JsonbNode node) {
  return lookup_key(lookup->entry, &node, key_of(lookup->call->args[1].value)) &&
         give(lookup, node);
}

static bool answer_element(Lookup* lookup, JsonbNode node) {
  const int32 index = DatumGetInt32(lookup->call->args[1].value);
  /* To this operator a scalar is an array of one. */
  if (!is_container(node) && (index == 0 || index == -1)) return give(lookup, node);
  return lookup_element(lookup->entry, &node, index) && give(lookup, node);
}

/* An item of a path is a key in an object, and in an array an index if it reads as one. */
static bool step_along_path(CachedValue* entry, JsonbNode* node, Datum item) {
  if (!lookup_identify(entry, node)) return false;
  if (node->type != LIBPGLZ_JSONB_ARRAY) return lookup_key(entry, node, key_of(item));
  const char* digits = TextDatumGetCString(item);
  char* end = NULL;
  errno = 0;
  const int index = strtoint(digits, &end, 10);
  if (errno == 0 && end != digits && *end == '\0') return lookup_element(entry, node, index);
  node->type = LIBPGLZ_JSONB_ABSENT;
  return true;
}

static bool answer_path(Lookup* lookup, JsonbNode node) {
  const Texts path = lookup->call != NULL ? texts_of(lookup->call->args[1].value)
                                          : *(const Texts*)lookup->question;
  for (int i = 0; i < path.count && node.type != LIBPGLZ_JSONB_ABSENT; ++i) {
    if (path.nulls != NULL && path.nulls[i]) {
      node.type = LIBPGLZ_JSONB_ABSENT;
    } else if (!step_along_path(lookup->entry, &node, path.items[i])) {
      return false;
    }
  }
  return give(lookup, node);
}

/* Of an array or a scalar, ? asks whether it contains the string. */
static Containment has_key(CachedValue* entry, JsonbNode node, Bytes key) {
  if (node.type == LIBPGLZ_JSONB_OBJECT) {
    if (!lookup_key(entry, &node, key)) return FAILED;
    return node.type != LIBPGLZ_JSONB_ABSENT ? CONTAINS : LACKS;
  }
  JsonbValue string = {.type = jbvString, .val.string = {(int)key.size, (char*)key.data}};
  return lookup_contains(entry, node, JsonbValueToJsonb(&string));
}

static bool answer_exists(Lookup* lookup, JsonbNode node) {
  if (!lookup_identify(lookup->entry, &node)) return false;
  const ReadKind kind = lookup->site->kind;
  const Datum* given = &lookup->call->args[1].value;
  const Texts keys = kind == JSONB_EXISTS ? (Texts){given, NULL, 1} : texts_of(*given);
  /* ?& holds until a key is missing, and the others fail until one is there. */
  const bool wants_all = kind == JSONB_EXISTS_ALL;
  bool holds = wants_all;
  for (int i = 0; i < keys.count && holds == wants_all; ++i) {
    if (keys.nulls != NULL && keys.nulls[i]) continue;
    const Containment found = has_key(lookup->entry, node, key_of(keys.items[i]));
    if (found == FAILED) return false;
    holds = found == CONTAINS;
  }
  lookup->result = BoolGetDatum(holds);
  return true;
}

static LookupAnswer answer_for(ReadKind kind) {
  if (kind == JSONB_KEY || kind == JSONB_KEY_TEXT) return answer_key;
  if (kind == JSONB_ELEMENT || kind == JSONB_ELEMENT_TEXT) return answer_element;
  return kind == JSONB_PATH || kind == JSONB_PATH_TEXT ? answer_path : answer_exists;
}

Datum read_jsonb_path(Site* site, Datum document, const Datum* path, int length, bool* is_null) {
  const Texts items = {path, NULL, length};
  Lookup lookup = {.site = site, .document = document, .question = &items};
  lookup_run(&lookup, answer_path);
  *is_null = lookup.is_null;
  return lookup.result;
}

Datum read_jsonb(PG_FUNCTION_ARGS) {
  Site* site = site_of(fcinfo);
  const bool printed_before = site->prints_containers;
  const Datum result = lookup_call(fcinfo, 0, answer_for(site->kind), NULL);
  /* If the server has had to print much, the next call is ours wherever its document lies. */
  if (!printed_before && gives_text(site->kind) && !fcinfo->isnull && is_large(result)) {
    site->prints_containers = *bytes_of(result).data == '{' || *bytes_of(result).data == '[';
  }
  return result;
}

/* In a chain such as v->'a'->'b'->>'c', each look-up but the last hands over only where its part
 * lies in the document, and the next goes on from there. The document is found in the cache again
 * at each step, so nothing is held in between. */
#include "accelerate/jsonb_reads.h"

#include <catalog/pg_type.h>
#include <common/string.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/jsonb.h>

/* A lone look-up that needs most of an lz4 value gains nothing by us. This many of the next are
 * left to the server, before we try again. */
enum { CALLS_BETWEEN_TRIES = 63 };

/* One call. Its key, index or path is as the kind says. */
typedef struct Lookup {
  Site* site;
  Datum document;
  /* Where it starts: absent for the document's root. */
  libpglz_jsonb_node start;
  /* A text datum. */
  Datum key;
  int32 index;
  const Datum* path;
  int path_length;

  CachedValue* entry;
  Datum result;
  bool is_null;
} Lookup;

static bool is_scalar(libpglz_jsonb_type type) {
  return type != LIBPGLZ_JSONB_ABSENT && type != LIBPGLZ_JSONB_ARRAY &&
         type != LIBPGLZ_JSONB_OBJECT && type != LIBPGLZ_JSONB_CONTAINER;
}

/* The functions that return a bool give false after a failure of the value. */

static bool identify(CachedValue* entry, libpglz_jsonb_node* node) {
  if (node->type != LIBPGLZ_JSONB_CONTAINER) return true;
  return cached_prepare_walk(entry, node->offset) &&
         value_ok(entry->value, libpglz_jsonb_identify(entry->value->reader, node));
}

static bool step_to_key(CachedValue* entry, libpglz_jsonb_node* node, Datum datum) {
  const text* key = DatumGetTextPP(datum);
  return identify(entry, node) &&
         value_ok(entry->value,
                  libpglz_jsonb_find_key(entry->value->reader, *node, VARDATA_ANY(key),
                                         VARSIZE_ANY_EXHDR(key), node));
}

static bool step_to_element(CachedValue* entry, libpglz_jsonb_node* node, int32 index) {
  return identify(entry, node) &&
         value_ok(entry->value,
                  libpglz_jsonb_find_element(entry->value->reader, *node, index, node));
}

/* An item of a path is a key in an object, and in an array an index if it reads as one. */
static bool step_along_path(CachedValue* entry, libpglz_jsonb_node* node, Datum item) {
  if (!identify(entry, node)) return false;
  if (node->type != LIBPGLZ_JSONB_ARRAY) return step_to_key(entry, node, item);
  const char* digits = TextDatumGetCString(item);
  char* end = NULL;
  errno = 0;
  const int index = strtoint(digits, &end, 10);
  if (errno == 0 && end != digits && *end == '\0') return step_to_element(entry, node, index);
  node->type = LIBPGLZ_JSONB_ABSENT;
  return true;
}

static bool navigate(const Lookup* lookup, libpglz_jsonb_node* node) {
  CachedValue* entry = lookup->entry;
  if (entry->root.type == LIBPGLZ_JSONB_ABSENT &&
      !(cached_prepare_lookup(entry) &&
        value_ok(entry->value, libpglz_jsonb_root(entry->value->reader, &entry->root)))) {
    return false;
  }
  *node = lookup->start.type != LIBPGLZ_JSONB_ABSENT ? lookup->start : entry->root;
  switch (lookup->site->kind) {
    case JSONB_KEY:
    case JSONB_KEY_TEXT:
      return step_to_key(entry, node, lookup->key);
    case JSONB_ELEMENT:
    case JSONB_ELEMENT_TEXT:
      /* To this operator a scalar is an array of one. */
      if (is_scalar(node->type) && (lookup->index == 0 || lookup->index == -1)) return true;
      return step_to_element(entry, node, lookup->index);
    case JSONB_EXISTS:
      return identify(entry, node);
    default:
      for (int i = 0; i < lookup->path_length && node->type != LIBPGLZ_JSONB_ABSENT; ++i) {
        if (!step_along_path(entry, node, lookup->path[i])) return false;
      }
      return true;
  }
}

static Jsonb* build_jsonb(CachedValue* entry, libpglz_jsonb_node node) {
  if (!cached_prepare_slice(entry, node.offset, node.size)) return NULL;
  const size_t capacity = node.size + LIBPGLZ_JSONB_EXTRACT_OVERHEAD;
  Jsonb* part = palloc(VARHDRSZ + capacity);
  const libpglz_result written =
      libpglz_jsonb_extract(entry->value->reader, node, VARDATA(part), capacity, NULL);
  SET_VARSIZE(part, VARHDRSZ + written.size);
  return value_ok(entry->value, written) ? part : NULL;
}

static text* build_text(CachedValue* entry, libpglz_jsonb_node node) {
  if (node.type == LIBPGLZ_JSONB_STRING) {
    if (!cached_prepare_slice(entry, node.offset, node.size)) return NULL;
    return value_slice(entry->value, node.offset, node.size);
  }
  Jsonb* part = build_jsonb(entry, node);
  if (part == NULL) return NULL;
  /* The server's printer trusts what it is given. */
  libpglz_result checked =
      libpglz_jsonb_validate(VARDATA(part), VARSIZE(part) - VARHDRSZ, SERVER_BYTE_ORDER,
                             LIBPGLZ_UNKNOWN_SIZE, NULL, NULL, &entry->value->cancel);
  checked.position += node.offset;
  if (!value_ok(entry->value, checked)) return NULL;

  StringInfoData printed;
  initStringInfo(&printed);
  appendStringInfoSpaces(&printed, VARHDRSZ);
  JsonbToCString(&printed, &part->root, (int)VARSIZE(part));
  SET_VARSIZE(printed.data, printed.len);
  pfree(part);
  return (text*)printed.data;
}

static bool answer_exists(Lookup* lookup, libpglz_jsonb_node node) {
  if (node.type == LIBPGLZ_JSONB_OBJECT) {
    if (!step_to_key(lookup->entry, &node, lookup->key)) return false;
    lookup->result = BoolGetDatum(node.type != LIBPGLZ_JSONB_ABSENT);
    return true;
  }
  /* Any element of an array may be the string. */
  const Jsonb* part = lookup->start.type == LIBPGLZ_JSONB_ABSENT
                          ? (Jsonb*)cached_whole(lookup->entry)
                          : build_jsonb(lookup->entry, node);
  if (part == NULL) return false;
  lookup->result = DirectFunctionCall2(jsonb_exists, PointerGetDatum(part), lookup->key);
  return true;
}

static bool answer(Lookup* lookup) {
  libpglz_jsonb_node node;
  if (!navigate(lookup, &node)) return false;
  const ReadKind kind = lookup->site->kind;
  if (kind == JSONB_EXISTS) return answer_exists(lookup, node);
  const bool as_text =
      kind == JSONB_KEY_TEXT || kind == JSONB_ELEMENT_TEXT || kind == JSONB_PATH_TEXT;
  lookup->is_null =
      node.type == LIBPGLZ_JSONB_ABSENT || (as_text && node.type == LIBPGLZ_JSONB_NULL);
  if (lookup->is_null) return true;

  /* A document that the cache won't keep would be decoded afresh for each step. */
  Site* next = lookup->site->next_in_chain;
  if (next != NULL && cached_fits(lookup->entry)) {
    next->received.document = lookup->document;
    next->received.node = node;
    lookup->result = PointerGetDatum(&next->received);
    return true;
  }
  const void* built =
      as_text ? (void*)build_text(lookup->entry, node) : (void*)build_jsonb(lookup->entry, node);
  lookup->result = PointerGetDatum(built);
  return built != NULL;
}

/* If the stored form is damaged, the server raises its own error, or else its bytes are used. If
 * only the structure is, the server would read outside the value, so the error is ours. */
static void run(Lookup* lookup) {
  Site* site = lookup->site;
  const bool goes_on = lookup->start.type != LIBPGLZ_JSONB_ABSENT;
  lookup->entry = cache_acquire(site->cache, &site->hints[0], lookup->document, goes_on);
  /* Only a row on its way out holds many entries, and no expression runs meanwhile. */
  if (lookup->entry == NULL) elog(ERROR, "every entry of the pglz cache is in use");
  if (!answer(lookup)) {
    cached_whole_or_raise(lookup->entry);
    if (!answer(lookup)) value_raise(lookup->entry->value);
  }
  if (lookup->entry->servers_copy != NULL && !lookup->entry->expects_more_reads && !goes_on &&
      site->next_in_chain == NULL) {
    site->calls_to_pass_on = CALLS_BETWEEN_TRIES;
    cache_discard(site->cache, lookup->entry); /* The server's buffers can then take its place. */
  } else {
    cache_release(site->cache, lookup->entry);
  }
}

bool is_lookup_worthwhile(Site* site, Datum document) {
  if (!is_cacheable(document)) return false;
  if (site->calls_to_pass_on == 0 || !is_lz4(document)) return true;
  --site->calls_to_pass_on;
  return false;
}

Datum read_jsonb_path(Site* site, Datum document, const Datum* path, int length, bool* is_null) {
  Lookup lookup = {.site = site, .document = document, .path = path, .path_length = length};
  run(&lookup);
  *is_null = lookup.is_null;
  return lookup.result;
}

Datum read_jsonb(Site* site, FunctionCallInfo fcinfo) {
  Lookup lookup = {.site = site, .document = PG_GETARG_DATUM(0)};
  if (lookup.document == PointerGetDatum(&site->received)) {
    lookup.document = site->received.document;
    lookup.start = site->received.node;
  } else if (!is_lookup_worthwhile(site, lookup.document)) {
    return site->original(fcinfo);
  }

  if (site->kind == JSONB_ELEMENT || site->kind == JSONB_ELEMENT_TEXT) {
    lookup.index = PG_GETARG_INT32(1);
  } else if (site->kind == JSONB_PATH || site->kind == JSONB_PATH_TEXT) {
    ArrayType* path = PG_GETARG_ARRAYTYPE_P(1);
    if (array_contains_nulls(path)) PG_RETURN_NULL();
    Datum* items = NULL;
    deconstruct_array(path, TEXTOID, -1, false, TYPALIGN_INT, &items, NULL, &lookup.path_length);
    lookup.path = items;
  } else {
    lookup.key = PG_GETARG_DATUM(1);
  }
  run(&lookup);
  fcinfo->isnull = lookup.is_null;
  return lookup.result;
}

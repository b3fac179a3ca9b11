/* The server evaluates the path, on a document from which all else is left out. For $.a.b[0] that
 * is {"a": {"b": ...}}. Where a key is missing or leads to no object, the document ends in just
 * that, so lax and strict paths, and their errors, come out as they would. */
#include "reads/jsonb_paths.h"

#include <utils/jsonpath.h>

#include "reads/jsonb_lookup.h"

enum { MAX_KEYS = 8, MAX_PATH_DEPTH = 32 };

/* The keys that follow every $ of a path. */
typedef struct Keys {
  /* -1 before the first $. */
  int count;
  Bytes keys[MAX_KEYS];
} Keys;

static void note_root(Keys* common, JsonPathItem item) {
  int count = 0;
  for (JsonPathItem next; count < MAX_KEYS && jspGetNext(&item, &next); item = next, ++count) {
    if (next.type != jpiKey || count == common->count) break;
    int32 size = 0;
    const char* key = jspGetString(&next, &size);
    Bytes* known = &common->keys[count];
    if (common->count < 0) *known = (Bytes){key, size};
    if (known->size != (size_t)size || memcmp(known->data, key, size) != 0) break;
  }
  common->count = count;
}

static bool find_roots(Keys* common, JsonPathItem item, int depth);

/* False for an item that we don't know. keyvalue() is one, as it tells places in the document. */
static bool find_roots_within(Keys* common, JsonPathItem* item, int depth) {
  JsonPathItem first;
  JsonPathItem second;
  switch (item->type) {
    case jpiRoot:
      note_root(common, *item);
      return true;
    case jpiNull:
    case jpiString:
    case jpiNumeric:
    case jpiBool:
    case jpiAnyArray:
    case jpiAnyKey:
    case jpiAny:
    case jpiKey:
    case jpiCurrent:
    case jpiVariable:
    case jpiType:
    case jpiSize:
    case jpiAbs:
    case jpiFloor:
    case jpiCeiling:
    case jpiDouble:
    case jpiDatetime: /* Its argument is a constant. */
    case jpiLast:
      return true;
    case jpiNot:
    case jpiIsUnknown:
    case jpiPlus:
    case jpiMinus:
    case jpiFilter:
    case jpiExists:
      jspGetArg(item, &first);
      return find_roots(common, first, depth);
    case jpiAnd:
    case jpiOr:
    case jpiEqual:
    case jpiNotEqual:
    case jpiLess:
    case jpiGreater:
    case jpiLessOrEqual:
    case jpiGreaterOrEqual:
    case jpiAdd:
    case jpiSub:
    case jpiMul:
    case jpiDiv:
    case jpiMod:
    case jpiStartsWith:
      jspGetLeftArg(item, &first);
      jspGetRightArg(item, &second);
      return find_roots(common, first, depth) && find_roots(common, second, depth);
    case jpiLikeRegex:
      jspInitByBuffer(&first, item->base, item->content.like_regex.expr);
      return find_roots(common, first, depth);
    case jpiIndexArray:
      for (int i = 0; i < item->content.array.nelems; ++i) {
        const bool is_range = jspGetArraySubscript(item, &first, &second, i);
        if (!find_roots(common, first, depth) || (is_range && !find_roots(common, second, depth))) {
          return false;
        }
      }
      return true;
    default:
      return false;
  }
}

static bool find_roots(Keys* common, JsonPathItem item, int depth) {
  for (JsonPathItem next; depth < MAX_PATH_DEPTH; item = next) {
    if (!find_roots_within(common, &item, depth + 1)) return false;
    if (!jspGetNext(&item, &next)) return true;
  }
  return false;
}

static bool has_only_keys(JsonPathItem item, int key_count) {
  if (item.type != jpiRoot) return false;
  int count = 0;
  for (JsonPathItem next; jspGetNext(&item, &next); item = next) ++count;
  return count == key_count;
}

/* An object of one pair: a header, two entries, the key, and the value. Containers and numbers lie
 * at a multiple of 4, and their entry counts the padding before them. */
static Jsonb* object_with(Bytes key, const Jsonb* value) {
  const JsonbContainer* root = &value->root;
  const bool is_scalar = JsonContainerIsScalar(root);
  const JEntry type = is_scalar ? root->children[0] & JENTRY_TYPEMASK : JENTRY_ISCONTAINER;
  const char* data = is_scalar ? (const char*)&root->children[1] : (const char*)root;
  const size_t size = (const char*)value + VARSIZE(value) - data;
  const size_t start = !is_scalar || type == JENTRY_ISNUMERIC ? INTALIGN(key.size) : key.size;

  const size_t total = offsetof(Jsonb, root.children) + 2 * sizeof(JEntry) + start + size;
  Jsonb* object = palloc0(total);
  SET_VARSIZE(object, total);
  object->root.header = JB_FOBJECT | 1;
  object->root.children[0] = JENTRY_ISSTRING | key.size;
  object->root.children[1] = type | (start - key.size + size);
  char* contents = (char*)&object->root.children[2];
  memcpy(contents, key.data, key.size);
  memcpy(contents + start, data, size);
  return object;
}

static Jsonb* empty_object(void) {
  Jsonb* object = palloc(offsetof(Jsonb, root.children));
  SET_VARSIZE(object, offsetof(Jsonb, root.children));
  object->root.header = JB_FOBJECT;
  return object;
}

enum {
  /* Validating a byte takes about as long as decoding this many. */
  VALIDATION_COST = 3,
  /* So one of this many of a document's bytes can be validated at little cost. */
  SMALL_PART_DIVISOR = 32
};

/* The server's code trusts what it is given. */
static Jsonb* extract_checked(CachedValue* entry, JsonbNode node) {
  Jsonb* part = lookup_extract(entry, node);
  if (part == NULL) return NULL;
  libpglz_result checked =
      libpglz_jsonb_validate(VARDATA(part), VARSIZE(part) - VARHDRSZ, SERVER_BYTE_ORDER,
                             LIBPGLZ_UNKNOWN_SIZE, NULL, NULL, &entry->value->cancel);
  checked.position += node.offset;
  return value_ok(entry->value, checked) ? part : NULL;
}

/* Whether that costs less than to decode the rest of the document, or little at all. */
static bool is_worth_extracting(const Lookup* lookup, JsonbNode node) {
  const CachedValue* entry = lookup->entry;
  /* To ask the server about a part that was handed over would take a copy of all of that. */
  if (lookup->start.type != LIBPGLZ_JSONB_ABSENT) return true;
  if (node.size < Max((size_t)MIN_LARGE_SIZE, entry->header.raw_size / SMALL_PART_DIVISOR)) {
    return true;
  }
  return entry->whole == NULL &&
         node.size * VALIDATION_COST < entry->header.raw_size - node.offset - node.size;
}

static bool answer_jsonpath(Lookup* lookup, JsonbNode node) {
  Keys common = {.count = -1};
  JsonPathItem path;
  jspInit(&path, DatumGetJsonPathP(lookup->call->args[1].value));
  if (!find_roots(&common, path, 0) || common.count <= 0) return lookup_ask_server(lookup);

  int depth = 0;
  for (; depth < common.count && node.type != LIBPGLZ_JSONB_ABSENT; ++depth) {
    if (!lookup_identify(lookup->entry, &node)) return false;
    if (node.type != LIBPGLZ_JSONB_OBJECT) break;
    if (!lookup_key(lookup->entry, &node, common.keys[depth])) return false;
  }
  const bool is_missing = node.type == LIBPGLZ_JSONB_ABSENT;
  if (depth == common.count && lookup->site->kind == JSONB_JSONPATH_EXISTS &&
      has_only_keys(path, common.count)) {
    /* Only whether the last key is there counts, so its value needn't be read. */
    node = (JsonbNode){is_missing ? LIBPGLZ_JSONB_ABSENT : LIBPGLZ_JSONB_NULL, 0, 0};
  }
  /* A key that is sought in no object is rare, unless damage has changed a type. */
  if (!is_missing && depth == common.count && !is_worth_extracting(lookup, node)) {
    CachedValue* entry = lookup->entry;
    /* If all is decoded only by a guess, this row mustn't confirm that for the next. */
    const size_t needed_size = Max(entry->needed_size, node.offset + VALIDATION_COST * node.size);
    const bool answered = lookup_ask_server(lookup);
    entry->needed_size = needed_size;
    return answered;
  }
  Jsonb* document = is_missing ? empty_object() : extract_checked(lookup->entry, node);
  if (document == NULL) return false;
  for (depth -= is_missing; depth > 0; --depth) {
    Jsonb* inner = document;
    document = object_with(common.keys[depth - 1], inner);
    pfree(inner);
  }
  lookup_ask_server_about(lookup, document);
  return true;
}

Datum read_jsonpath(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  if (site->kind == JSONB_JSONPATH_ONCE && !gains_in_first_call(fcinfo)) {
    return site->original(fcinfo);
  }
  return lookup_call(fcinfo, 0, answer_jsonpath, NULL);
}

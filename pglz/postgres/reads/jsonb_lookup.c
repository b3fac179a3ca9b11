#include "reads/jsonb_lookup.h"

bool lookup_identify(CachedValue* entry, JsonbNode* node) {
  if (node->type != LIBPGLZ_JSONB_CONTAINER) return true;
  return cached_prepare_walk(entry, node->offset) &&
         (entry->header.method == LIBPGLZ_METHOD_NONE || entry->value->keeps_prefix ||
          cached_keep_prefix(entry, node->offset)) &&
         value_ok(entry->value, libpglz_jsonb_identify(entry->value->reader, node));
}

bool lookup_key(CachedValue* entry, JsonbNode* node, Bytes key) {
  return lookup_identify(entry, node) &&
         value_ok(entry->value,
                  libpglz_jsonb_find_key(entry->value->reader, *node, key.data, key.size, node));
}

bool lookup_element(CachedValue* entry, JsonbNode* node, int32 index) {
  return lookup_identify(entry, node) &&
         value_ok(entry->value,
                  libpglz_jsonb_find_element(entry->value->reader, *node, index, node));
}

Jsonb* lookup_extract(CachedValue* entry, JsonbNode node) {
  if (!cached_prepare_slice(entry, node.offset, node.size)) return NULL;
  const size_t capacity = node.size + LIBPGLZ_JSONB_EXTRACT_OVERHEAD;
  Jsonb* part = palloc(VARHDRSZ + capacity);
  const libpglz_result written =
      libpglz_jsonb_extract(entry->value->reader, node, VARDATA(part), capacity, NULL);
  SET_VARSIZE(part, VARHDRSZ + written.size);
  return value_ok(entry->value, written) ? part : NULL;
}

void lookup_ask_server_about(Lookup* lookup, const void* document) {
  lookup->result = call_with(lookup->call, lookup->argument, PointerGetDatum(document));
  lookup->is_null = lookup->call->isnull;
}

bool lookup_ask_server(Lookup* lookup) {
  const void* document = lookup->start.type == LIBPGLZ_JSONB_ABSENT
                             ? (void*)cached_whole(lookup->entry)
                             : (void*)lookup_extract(lookup->entry, lookup->start);
  if (document != NULL) lookup_ask_server_about(lookup, document);
  return document != NULL;
}

bool lookup_view(CachedValue* entry, JsonbNode node, Bytes* bytes) {
  if (is_container(node) && node.size == entry->value->header.raw_size &&
      cached_whole(entry) == NULL) {
    return false;
  }
  if (is_container(node) && entry->whole != NULL) {
    entry->needed_size = Max(entry->needed_size, node.offset + node.size);
    *bytes = (Bytes){VARDATA_ANY(entry->whole) + node.offset, node.size};
    return true;
  }
  const Jsonb* part = lookup_extract(entry, node);
  if (part != NULL) *bytes = bytes_of(PointerGetDatum(part));
  return part != NULL;
}

Containment lookup_contains(CachedValue* entry, JsonbNode node, const Jsonb* pattern) {
  Bytes part;
  if (!lookup_view(entry, node, &part)) return FAILED;
  bool found = false;
  libpglz_result result =
      libpglz_jsonb_contains(part.data, part.size, VARDATA(pattern), VARSIZE(pattern) - VARHDRSZ,
                             SERVER_BYTE_ORDER, &found, &entry->value->cancel);
  if (result.status == LIBPGLZ_TOO_LARGE && entry->value->caught == NULL) return TOO_DEEP;
  result.position += node.offset;
  if (!value_ok(entry->value, result)) return FAILED;
  return found ? CONTAINS : LACKS;
}

static bool try_answer(Lookup* lookup, LookupAnswer answer) {
  CachedValue* entry = lookup->entry;
  if (entry->root.type == LIBPGLZ_JSONB_ABSENT &&
      !(cached_prepare_search(entry) &&
        value_ok(entry->value, libpglz_jsonb_root(entry->value->reader, &entry->root)))) {
    return false;
  }
  return answer(lookup, lookup->start.type != LIBPGLZ_JSONB_ABSENT ? lookup->start : entry->root);
}

/* If the stored form is damaged, the server raises its own error, or else its bytes are used. If
 * only the structure is, the server would read outside the value, so the error is ours. */
void lookup_run(Lookup* lookup, LookupAnswer answer) {
  Site* site = lookup->site;
  const bool goes_on = lookup->start.type != LIBPGLZ_JSONB_ABSENT;
  CachedValue* entry = cache_acquire(site->user, &site->hints[0], lookup->document, goes_on);
  lookup->entry = entry;
  if (!try_answer(lookup, answer)) {
    cached_whole_or_raise(entry);
    if (!try_answer(lookup, answer)) value_raise(entry->value);
  }
  lookup->result = cache_release_keeping(entry, lookup->is_null ? 0 : lookup->result);
}

bool is_lookup_worthwhile(Site* site, Datum document) {
  if (site->prints_containers) return is_cacheable(document);
  if (!is_costly(document)) return false;
  /* The server decodes lz4 in a row before we are set up. */
  return VARATT_IS_EXTERNAL(header_of(document)) || is_pglz(document) ||
         site->user->reader_count > 1;
}

Datum lookup_call(FunctionCallInfo fcinfo, int argument, LookupAnswer answer,
                  const void* question) {
  Site* site = site_of(fcinfo);
  Lookup lookup = {site, fcinfo, argument, PG_GETARG_DATUM(argument), .question = question};
  if (has_handover(fcinfo)) {
    lookup.document = site->received.document;
    lookup.start = site->received.node;
  } else if (!is_lookup_worthwhile(site, lookup.document)) {
    return site->original(fcinfo);
  }
  lookup_run(&lookup, answer);
  fcinfo->isnull = lookup.is_null;
  return lookup.result;
}

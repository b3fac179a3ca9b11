// The C interface to a table's files and to loose chunks.
#include "pglz/recover.hpp"

#include "capi/heap_types.hpp"
#include "capi/toast_types.hpp"
#include "pglz/libpglz_recover.h"
#include "toast/growing_buffer.hpp"

struct libpglz_relation : pglz::capi::Handle<pglz::recover::Relation> {};
struct libpglz_chunk_set : pglz::capi::Handle<pglz::recover::ChunkSet> {};

namespace {

namespace recover = pglz::recover;
using pglz::capi::from_c;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

}  // namespace

const char* libpglz_state_name(libpglz_heap_state state) {
  return recover::state_name(from_c_enum<pglz::heap::State>(state));
}

bool libpglz_may_be_live(libpglz_heap_state state) {
  return recover::may_be_live(from_c_enum<pglz::heap::State>(state));
}

libpglz_result libpglz_relation_create(void* (*allocate)(void* context, size_t size),
                                       void (*release)(void* context, void* memory), void* context,
                                       libpglz_relation** relation) {
  return pglz::capi::create_handle({allocate, release, context}, relation);
}

void libpglz_relation_destroy(libpglz_relation* relation) {
  pglz::capi::destroy_handle(relation);
}

libpglz_result libpglz_relation_open(libpglz_relation* relation, const char* path,
                                     const char* xact_folder, bool ignore_checksums,
                                     const libpglz_cancel* cancel) {
  return to_c(relation->object.open(path, {xact_folder, ignore_checksums, from_c(cancel)}));
}

const char* libpglz_relation_subject(const libpglz_relation* relation) {
  return relation->object.subject();
}

libpglz_heap_format libpglz_relation_format(const libpglz_relation* relation) {
  return to_c(relation->object.format());
}

bool libpglz_relation_has_changed(const libpglz_relation* relation) {
  return relation->object.has_changed();
}

uint64_t libpglz_relation_emptied_items(const libpglz_relation* relation) {
  return relation->object.emptied_items();
}

libpglz_result libpglz_relation_next(libpglz_relation* relation, uint32_t* block, size_t* item,
                                     libpglz_heap_tuple* tuple) {
  recover::Found found;
  const pglz::Result result = relation->object.next(found);
  *block = found.block;
  *item = found.item;
  *tuple = to_c(found.tuple);
  return to_c(result);
}

libpglz_result libpglz_relation_read(libpglz_relation* relation, uint32_t block, size_t item,
                                     libpglz_heap_tuple* tuple) {
  recover::Found found;
  const pglz::Result result = relation->object.read(block, item, found);
  *tuple = to_c(found.tuple);
  return to_c(result);
}

libpglz_result libpglz_chunk_set_create(void* (*allocate)(void* context, size_t size),
                                        void (*release)(void* context, void* memory), void* context,
                                        libpglz_chunk_set** set) {
  return pglz::capi::create_handle({allocate, release, context}, set);
}

void libpglz_chunk_set_destroy(libpglz_chunk_set* set) {
  pglz::capi::destroy_handle(set);
}

void libpglz_chunk_set_reset(libpglz_chunk_set* set, size_t chunk_size,
                             const void* (*load)(void* context, uint64_t place, size_t size),
                             void* context) {
  set->object.reset(chunk_size, load, context);
}

libpglz_result libpglz_chunk_set_add(libpglz_chunk_set* set, size_t number, const void* chunk,
                                     size_t size) {
  return to_c(set->object.add(number, {chunk, size}));
}

libpglz_result libpglz_chunk_set_add_at(libpglz_chunk_set* set, size_t number, size_t size,
                                        uint64_t place) {
  return to_c(set->object.add_at(number, size, place));
}

libpglz_result libpglz_chunk_set_find_fault(libpglz_chunk_set* set, size_t stored_size,
                                            size_t first) {
  return to_c(set->object.check(stored_size, first));
}

bool libpglz_chunk_set_has_repeats(libpglz_chunk_set* set) {
  return set->object.has_repeats();
}

libpglz_result libpglz_chunk_set_open(libpglz_chunk_set* set, libpglz_toast_reader* reader,
                                      const void* datum, size_t datum_size,
                                      const libpglz_toast_options* options) {
  pglz::toast::Options reading = from_c(options);
  reading.chunks = set->object.chunks();
  return to_c(reader->object.open(pglz::ConstBytes(datum, datum_size), reading));
}

libpglz_result libpglz_detoast(const void* datum, size_t datum_size, const void* const* chunks,
                               const size_t* chunk_sizes, size_t count, void* dst, size_t capacity,
                               const libpglz_toast_options* options) {
  pglz::toast::Options reading = from_c(options);
  pglz::toast::Header header;
  pglz::Result result = pglz::toast::inspect({datum, datum_size}, header, reading);
  recover::ChunkSet set;
  set.reset(reading.chunks.chunk_size);
  for (size_t number = 0; number < count && result; ++number) {
    if (chunks[number] != nullptr) result = set.add(number, {chunks[number], chunk_sizes[number]});
  }
  if (!result) return to_c(result);
  if (options == nullptr || options->chunk_size == 0) set.infer_chunk_size(header.stored_size);
  reading.chunks = set.chunks();
  return to_c(pglz::toast::decompress({datum, datum_size}, {dst, capacity}, reading));
}

// The C interface to a table's pages.
#include "pglz/heap.hpp"

#include <cstddef>

#include "capi/convert.hpp"
#include "capi/heap_types.hpp"
#include "heap/fields.hpp"
#include "heap/type_names.hpp"
#include "pglz/libpglz_heap.h"

namespace {

namespace heap = pglz::heap;
using pglz::capi::from_c_enum;
using pglz::capi::to_c;

static_assert(LIBPGLZ_HEAP_MAX_PAGE_SIZE == heap::max_page_size);
static_assert(LIBPGLZ_HEAP_MAX_COLUMNS == heap::max_columns);

heap::Format from_c(const libpglz_heap_format* format) {
  return {format->page_size, from_c_enum<pglz::toast::ByteOrder>(format->byte_order),
          format->alignment};
}

heap::Tuple from_c(const libpglz_heap_tuple* tuple) {
  return {.bytes = {tuple->data, tuple->size}, .column_count = tuple->column_count};
}

heap::Type from_c(const libpglz_heap_type* type) {
  return {type->size, type->alignment, from_c_enum<heap::Kind>(type->kind)};
}

}  // namespace

libpglz_result libpglz_heap_detect_format(const void* sample, size_t sample_size,
                                          libpglz_heap_format* format) {
  heap::Format found;
  const pglz::Result result = heap::detect_format({sample, sample_size}, found);
  *format = to_c(found);
  return to_c(result);
}

size_t libpglz_heap_chunk_size(const libpglz_heap_format* format) {
  return heap::chunk_size(from_c(format));
}

libpglz_result libpglz_heap_check_page(const void* page, size_t size,
                                       const libpglz_heap_format* format) {
  return to_c(heap::check_page({page, size}, from_c(format)));
}

libpglz_result libpglz_heap_check_checksum(const void* page, size_t size, uint32_t page_number,
                                           const libpglz_heap_format* format) {
  return to_c(heap::check_checksum({page, size}, page_number, from_c(format)));
}

libpglz_result libpglz_heap_read_tuple(const void* page, size_t size, size_t item,
                                       const libpglz_heap_format* format,
                                       libpglz_heap_tuple* tuple) {
  heap::Tuple found;
  const pglz::Result result = heap::read_tuple({page, size}, item, from_c(format), found);
  *tuple = to_c(found);
  return to_c(result);
}

libpglz_result libpglz_heap_read_chunk(const libpglz_heap_tuple* tuple,
                                       const libpglz_heap_format* format,
                                       libpglz_heap_chunk* chunk) {
  heap::Chunk found;
  const pglz::Result result = heap::read_chunk(from_c(tuple), from_c(format), found);
  *chunk = {found.value_id, found.number, found.data.data(), found.data.size()};
  return to_c(result);
}

libpglz_result libpglz_heap_parse_types(const char* list, libpglz_heap_type* types,
                                        size_t capacity) {
  return to_c(heap::for_each_type(list, capacity, [&](size_t column, const heap::Type& type) {
    types[column] = {type.size, type.alignment, static_cast<libpglz_heap_kind>(type.kind)};
  }));
}

libpglz_result libpglz_heap_read_fields(const libpglz_heap_tuple* tuple,
                                        const libpglz_heap_type* types, size_t count,
                                        const libpglz_heap_format* format,
                                        libpglz_heap_field* fields) {
  heap::FieldCutter cutter(from_c(tuple), from_c(format));
  for (size_t column = 0; column < count; ++column) {
    const heap::Field field = cutter.next(from_c(&types[column]));
    fields[column] = {static_cast<libpglz_heap_presence>(field.presence), field.bytes.data(),
                      field.bytes.size()};
  }
  return to_c(cutter.verdict());
}

libpglz_result libpglz_heap_print_field(const libpglz_heap_field* field,
                                        const libpglz_heap_type* type,
                                        const libpglz_heap_format* format, void* dst,
                                        size_t capacity) {
  const heap::Field converted{from_c_enum<heap::Presence>(field->presence),
                              {field->data, field->size}};
  return to_c(heap::print_field(converted, from_c(type), from_c(format), {dst, capacity}));
}

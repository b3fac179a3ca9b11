// Conversions of the C interface's types for a table's pages.
#pragma once

#include "pglz/heap.hpp"
#include "pglz/libpglz_heap.h"

namespace pglz::capi {

inline libpglz_heap_format to_c(const heap::Format& format) {
  return {format.page_size, static_cast<libpglz_toast_byte_order>(format.byte_order),
          format.alignment};
}

inline libpglz_heap_tuple to_c(const heap::Tuple& tuple) {
  return {tuple.bytes.data(), tuple.bytes.size(), static_cast<libpglz_heap_state>(tuple.state),
          tuple.xmin,         tuple.xmax,         tuple.column_count};
}

}  // namespace pglz::capi

// A seek index that owns its saved form.
#pragma once

#include <optional>

#include "arguments.hpp"
#include "errors.hpp"
#include "pglz/index.hpp"

namespace pglz::python {

struct OwnedIndex {
  /// Never the caller's own buffer, which could change after it has been checked.
  nb::bytes saved;
  SeekIndex view;

  OwnedIndex(const Buffer& bytes, const Source& stream) : saved(bytes.data(), bytes.size()) {
    checked_size(view.load({saved.data(), saved.size()}, stream));
  }
};

/// Builds the saved form of the index of a stream that has been validated.
inline nb::bytes build_saved_index(const Source& stream, std::size_t raw_size,
                                   std::int64_t spacing) {
  if (spacing < std::int64_t{min_index_spacing}) throw nb::value_error("spacing is below 1024");
  const std::size_t distance = to_size(spacing, "spacing");
  NewBytes saved(index_bound(raw_size, distance));
  return saved.finish(
      checked_size(without_gil(raw_size, [&] { return build_index(stream, saved, distance); })));
}

}  // namespace pglz::python

// Chooses how to read a slice that has no index: by decoding, or by skipping from either end.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/slice.hpp"
#include "slice/reader.hpp"

namespace pglz::slice {

/// Cuts `output` down to the range, and returns where that starts.
std::size_t locate(Place begin, Place end, std::size_t raw_size, MutableBytes& output);

// These return the number of bytes read, which means nothing once the reader has failed. `output`
// is not empty. A raw size in `options` is trusted, and the slice must lie within it.

/// From `offset` on. `offset + output.size()` doesn't overflow.
std::size_t read_from_start(Reader& reader, std::size_t offset, MutableBytes output,
                            const ReadOptions& options);

/// Between two distances from the end of a value of unknown size; `begin` is the greater.
std::size_t read_from_end(Reader& reader, std::size_t begin, std::size_t end, MutableBytes output,
                          const ReadOptions& options);

/// What the stream's items add up to.
std::size_t find_raw_size(Reader& reader);

}  // namespace pglz::slice

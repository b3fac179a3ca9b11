// Chooses how to read a slice that has no index: by decoding, or by skipping from either end.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/slice.hpp"
#include "slice/fetcher.hpp"

namespace pglz::slice {

// These return the number of bytes read, which means nothing once the fetcher has failed. `output`
// is not empty. A raw size in `options` is trusted, and the slice must lie within it.

/// From `offset` on. `offset + output.size()` doesn't overflow.
std::size_t read_from_start(StreamFetcher& fetcher, std::size_t offset, MutableBytes output,
                            const ReadOptions& options);

/// Between two distances from the end of a value of unknown size; `begin` is the greater.
std::size_t read_from_end(StreamFetcher& fetcher, std::size_t begin, std::size_t end,
                          MutableBytes output, const ReadOptions& options);

/// What the stream's items add up to.
std::size_t find_raw_size(StreamFetcher& fetcher);

}  // namespace pglz::slice

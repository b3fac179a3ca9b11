// Chooses how to read a slice that has no index: by decoding, or by skipping from either end.
//
// To skip, a scan finds the slice (block_walk.hpp), and a trace finds its bytes (trace.hpp). Where
// the trace doesn't end, a decode from the start comes to meet it, so two things are lost. One is
// the trace's lag, which budget.hpp bounds to an eighth of decoding up to the slice. The other is
// the scan, about a third of that, which gives up early on a stream with hardly any literals.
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

// Slices through a seek index.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "slice/fetcher.hpp"

namespace pglz::slice {

/// Decodes from the checkpoint before `offset`, and returns the number of bytes read. `index` has
/// passed SeekIndex::load().
std::size_t read_with_index(StreamFetcher& fetcher, ConstBytes index, std::size_t offset,
                            MutableBytes output);

}  // namespace pglz::slice

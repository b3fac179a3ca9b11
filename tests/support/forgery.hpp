#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/buffers.hpp"

namespace pglz::test {

inline constexpr std::size_t index_checksum_size = 8;

/// Gives a saved index the checksum of whatever it now holds.
inline void forge_checksum(Buffer& index) {
  const std::size_t covered = index.size() - index_checksum_size;
  const std::uint64_t checksum = XXH3_64bits(index.data(), covered);
  for (std::size_t i = 0; i < index_checksum_size; ++i) index[covered + i] = checksum >> 8 * i;
}

}  // namespace pglz::test

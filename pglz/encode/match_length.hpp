#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "simd/compare.hpp"

namespace pglz::encode {

/// How many bytes agree at `left` and `right`, up to `limit`, given that the first `length` do. May
/// read Compare::width - 1 bytes past the limit.
template <class Compare>
[[gnu::always_inline]] inline std::size_t padded_match_length(const std::uint8_t* left,
                                                              const std::uint8_t* right,
                                                              std::size_t length,
                                                              std::size_t limit) {
  for (; length < limit; length += Compare::width) {
    const std::size_t equal = Compare::equal_bytes(left + length, right + length);
    if (equal != Compare::width) return std::min(length + equal, limit);
  }
  return limit;
}

/// How many bytes agree at `left` and `right`. Reads at most `limit` of each.
[[gnu::always_inline]] inline std::size_t match_length(const std::uint8_t* left,
                                                       const std::uint8_t* right,
                                                       std::size_t limit) {
  using Compare = simd::BaselineCompare;
  std::size_t length = 0;
  for (; length + Compare::width <= limit; length += Compare::width) {
    const std::size_t equal = Compare::equal_bytes(left + length, right + length);
    if (equal != Compare::width) return length + equal;
  }
  while (length < limit && left[length] == right[length]) ++length;
  return length;
}

}  // namespace pglz::encode

#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/compare.hpp"

namespace pglz::encode {

/// How many bytes agree at `left` and `right`. Reads at most `limit` of each.
[[gnu::always_inline]] inline std::size_t match_length(const std::uint8_t* left,
                                                       const std::uint8_t* right,
                                                       std::size_t limit) {
  using Compare = simd::BaselineCompare;
  std::size_t length = 0;
  for (; length + Compare::width <= limit; length += Compare::width) {
    const auto difference = Compare::difference(left + length, right + length);
    if (difference != 0) return length + Compare::equal_bytes(difference);
  }
  while (length < limit && left[length] == right[length]) ++length;
  return length;
}

}  // namespace pglz::encode

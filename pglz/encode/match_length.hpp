#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "format/memory.hpp"

namespace pglz::encode {

/// How many bytes agree at `left` and `right`. Reads at most `limit` of each.
inline std::size_t match_length(const std::uint8_t* left, const std::uint8_t* right,
                                std::size_t limit) {
  std::size_t length = 0;
  for (; length + sizeof(std::uint64_t) <= limit; length += sizeof(std::uint64_t)) {
    const std::uint64_t difference =
        format::load<std::uint64_t>(left + length) ^ format::load<std::uint64_t>(right + length);
    if (difference != 0) return length + static_cast<std::size_t>(std::countr_zero(difference)) / 8;
  }
  while (length < limit && left[length] == right[length]) ++length;
  return length;
}

}  // namespace pglz::encode

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pglz::simd {

/// The sum of a vector of words, each read as unsigned. Unlike xsimd's, it may exceed a word.
template <class Words>
[[gnu::always_inline]] inline std::size_t sum_of(const Words& words) {
  std::array<std::int16_t, Words::size> lanes;
  words.store_unaligned(lanes.data());
  std::uint32_t sum = 0;
  for (const std::int16_t lane : lanes) sum += static_cast<std::uint16_t>(lane);
  return sum;
}

}  // namespace pglz::simd

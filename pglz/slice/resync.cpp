#include "slice/resync.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include "decode/kernels.hpp"
#include "format/format.hpp"

namespace pglz::slice {

Resync resynchronise(ConstBytes input) {
  constexpr std::size_t map_size = decode::KernelFunctions::map_size;
  const auto map_sizes = decode::active_functions().map_sizes;
  std::array<std::uint8_t, map_size> sizes;
  // Bit i stands for a guess that a group starts at `at + i`. Bit 0 is always set.
  std::uint32_t guesses = (std::uint32_t{1} << format::max_group_size) - 1;
  std::size_t at = 0;
  while (at + map_size + decode::StepBatch::read_margin <= input.size()) {
    map_sizes(&input[at], sizes.data());
    for (const std::size_t start = at; at - start < map_size;) {
      guesses = (guesses ^ 1U) | std::uint32_t{1} << sizes[at - start];
      const int nearest = std::countr_zero(guesses);
      at += static_cast<std::size_t>(nearest);
      guesses >>= nearest;
      if (guesses == 1) return {at, at};
    }
  }
  return {std::nullopt, at};
}

}  // namespace pglz::slice

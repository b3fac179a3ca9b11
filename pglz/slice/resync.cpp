#include "slice/resync.hpp"

#include <array>
#include <cstdint>

#include "decode/kernels.hpp"

namespace pglz::slice {

Resync resynchronise(ConstBytes input) {
  constexpr std::size_t map_size = decode::KernelFunctions::map_size;
  const auto map_sizes = decode::active_functions().map_sizes;
  std::array<std::uint8_t, map_size> sizes;
  GroupGuesses guesses;
  std::size_t at = 0;
  while (at + map_size + decode::StepBatch::read_margin <= input.size()) {
    map_sizes(&input[at], sizes.data());
    for (const std::size_t start = at; at - start < map_size;) {
      at += guesses.move_hindmost(sizes[at - start]);
      if (guesses.are_one()) return {at, at};
    }
  }
  return {std::nullopt, at};
}

}  // namespace pglz::slice

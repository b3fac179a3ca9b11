#include "slice/resync.hpp"

#include <bit>
#include <cstdint>

#include "format/format.hpp"

namespace pglz::slice {
namespace {

/// Reads max_group_size bytes. It has no branch, because most guesses are noise.
std::size_t group_size(const std::uint8_t* group) {
  std::size_t size = 1;
  for (unsigned item = 0; item < format::items_per_group; ++item) {
    const unsigned is_tag = *group >> item & 1U;
    size += 1 + is_tag + (is_tag & ((group[size] & format::length_nibble) + 1U) >> 4U);
  }
  return size;
}

}  // namespace

Resync resynchronise(ConstBytes input) {
  Resync result;
  // Bit i stands for a guess that a group starts at `at + i`. Bit 0 is always set.
  std::uint32_t guesses = (std::uint32_t{1} << format::max_group_size) - 1;
  for (std::size_t at = 0; at + format::max_group_size < input.size(); ++result.groups_tried) {
    guesses = (guesses ^ 1U) | std::uint32_t{1} << group_size(&input[at]);
    const int nearest = std::countr_zero(guesses);
    at += static_cast<std::size_t>(nearest);
    guesses >>= nearest;
    if (guesses == 1) {
      result.group_start = at;
      break;
    }
  }
  return result;
}

}  // namespace pglz::slice

#include "slice/resync.hpp"

#include <bit>
#include <cstdint>

#include "decode/tables.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::slice {
namespace {

/// Bit i is set if `bytes[i]` would announce a long tag, for 8 bytes.
std::uint32_t long_marks(const std::uint8_t* bytes) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  // Moves the lowest bit of byte i to bit 56 + i.
  constexpr std::uint64_t gather_bits = 0x0102040810204080;
  const std::uint64_t nibbles =
      format::load<std::uint64_t>(bytes) & each_byte * format::length_nibble;
  const std::uint64_t carries = (nibbles + each_byte) >> 4U & each_byte;
  return static_cast<std::uint32_t>(carries * gather_bits >> 56U);
}

/// Reads max_group_size bytes. It has no branch, because most guesses are noise.
std::size_t group_size(const std::uint8_t* group) {
  using decode::half_controls;
  using decode::half_shapes;
  const std::uint32_t marks =
      long_marks(group + 1) | long_marks(group + 9) << 8U | long_marks(group + 17) << 16U;
  const std::size_t first = half_shapes[marks % half_shapes.size()][*group % half_controls].size;
  return 1 + first +
         half_shapes[(marks >> first) % half_shapes.size()][*group / half_controls].size;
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

// The control bits of the group that is being read.
#pragma once

#include <cstdint>

#include "format/format.hpp"

namespace pglz::format {

/// The bits of the items still to come, lowest first, with a single 1 above them as an end mark.
struct ControlBits {
  static constexpr unsigned none_left = 1;
  static constexpr unsigned largest = (2U << items_per_group) - 1;

  unsigned bits = none_left;

  [[nodiscard]] constexpr bool at_group_start() const { return bits == none_left; }
  constexpr void start_group(std::uint8_t control_byte) {
    bits = control_byte | 1U << items_per_group;
  }
  [[nodiscard]] constexpr bool next_is_tag() const { return (bits & 1U) != 0; }
  constexpr void drop_item() { bits >>= 1U; }
};

}  // namespace pglz::format

// Finds a group start in the middle of a stream, without reading what comes before.
#pragma once

#include <cstddef>
#include <optional>

#include "pglz/bytes.hpp"

namespace pglz::slice {

struct Resync {
  /// Counted from the start of the input. Periodic stretches, such as a run of zeros, have none.
  std::optional<std::size_t> group_start;
  std::size_t groups_tried = 0;
};

/// `input` is any part of a stream. One of its first 25 bytes is a control byte, since no group is
/// longer. This follows all 25 guesses until they have merged into one, which must then be true.
Resync resynchronise(ConstBytes input);

}  // namespace pglz::slice

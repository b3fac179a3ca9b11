// Finds a group start in the middle of a stream, without reading what comes before.
//
// Nothing marks a control byte. But no group is longer than 25 bytes, so one of any 25 in a row is
// a control byte. Take each of them for one, and step from group to group, always moving the guess
// that is furthest behind. Two guesses that land on the same byte stay together for ever. When all
// have merged, the true one is among them, so the place is certain.
#pragma once

#include <cstddef>
#include <optional>

#include "pglz/bytes.hpp"

namespace pglz::slice {

struct Resync {
  /// Counted from the start of the input. Periodic stretches, such as a run of zeros, have none.
  std::optional<std::size_t> group_start;
  std::size_t bytes_tried = 0;
};

/// `input` is any part of a stream.
Resync resynchronise(ConstBytes input);

}  // namespace pglz::slice

#pragma once

#include <algorithm>

#include "pglz/source.hpp"

namespace pglz::toast {

/// Sets `start` to the first `room.size()` bytes of `source`, or all if there are fewer. They are
/// copied to `room` unless they are in memory.
inline bool read_start(const Source& source, MutableBytes room, ConstBytes& start) {
  const std::size_t size = std::min(source.size(), room.size());
  const bool in_memory = source.data() != nullptr || size == 0;
  start = {in_memory ? source.data() : room.data(), size};
  return in_memory || source.read(0, room.first(size));
}

}  // namespace pglz::toast

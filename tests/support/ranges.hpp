#pragma once

#include <algorithm>

#include "pglz/slice.hpp"

namespace pglz::test {

/// What a read of this range into `capacity` bytes must give.
inline ConstBytes cut_range(ConstBytes raw, Place begin, Place end, std::size_t capacity) {
  const auto offset_of = [&](Place place) {
    const std::size_t distance = std::min(place.distance, raw.size());
    return place.counted_from_end ? raw.size() - distance : distance;
  };
  const std::size_t first = offset_of(begin);
  return raw.subspan(first, std::min(capacity, std::max(first, offset_of(end)) - first));
}

}  // namespace pglz::test

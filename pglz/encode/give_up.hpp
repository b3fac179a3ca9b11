// The arithmetic of PostgreSQL's give-up rules.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "format/format.hpp"
#include "pglz/encode.hpp"

namespace pglz::encode {

inline bool refuses_input(const Strategy& strategy, std::int32_t size) {
  return strategy.match_size_good <= 0 || size < strategy.min_input_size ||
         size > strategy.max_input_size;
}

/// A stream must be smaller than this. For a very negative size the product wraps, as PostgreSQL's.
inline std::int32_t size_limit(const Strategy& strategy, std::int32_t size) {
  const std::int32_t percent = 100 - std::clamp(strategy.min_comp_rate, 0, 99);
  if (size > INT32_MAX / 100) return size / 100 * percent;
  return static_cast<std::int32_t>(std::int64_t{size} * percent) / 100;
}

/// The first match must start within this many input bytes: the literals before it must take fewer
/// than `first_success_by` stream bytes.
inline std::size_t first_match_range(const Strategy& strategy) {
  if (strategy.first_success_by <= 0) return 0;
  const auto room = static_cast<std::size_t>(strategy.first_success_by - 1);
  const std::size_t control_bytes = (room + format::min_group_size - 1) / format::min_group_size;
  return room - control_bytes + 1;
}

}  // namespace pglz::encode

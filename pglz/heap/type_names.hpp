// Reads a list of types.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "pglz/heap.hpp"

namespace pglz::heap {

/// Reads the entry that starts at `at`, and moves `at` to the comma after it or the list's end.
std::optional<Type> read_type(std::string_view list, std::size_t& at);

/// parse_types(), with a function that takes each column's number and type.
template <class Take>
Result for_each_type(std::string_view list, std::size_t capacity, Take take) {
  std::size_t count = 0;
  for (std::size_t at = 0; at <= list.size(); ++at, ++count) {
    const std::size_t start = std::min(list.find_first_not_of(' ', at), list.size());
    const std::optional<Type> type = read_type(list, at);
    if (!type) return {Status::unsupported, count, start};
    if (count == capacity) return {Status::output_too_small, count, start};
    take(count, *type);
  }
  return {Status::ok, count};
}

}  // namespace pglz::heap

// Arguments and results whose form in Python differs from the library's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pglz/toast.hpp"

namespace pglz::python {

/// Python's words for an enumeration, in the order of its numbers.
template <class Enum, std::size_t count>
struct Words {
  const char* argument;
  std::array<std::string_view, count> words;

  [[nodiscard]] std::string_view operator[](Enum value) const {
    return words.at(static_cast<std::size_t>(value));
  }

  [[nodiscard]] Enum parse(std::string_view word) const {
    const auto found = std::find(words.begin(), words.end(), word);
    if (found != words.end()) return static_cast<Enum>(found - words.begin());
    std::string message = std::string(argument) + " must be one of:";
    for (const std::string_view known : words) message.append(" ").append(known);
    throw nanobind::value_error(message.c_str());
  }
};

inline constexpr Words<toast::ByteOrder, 2> byte_orders{"byte_order", {"little", "big"}};
inline constexpr Words<toast::Method, 4> methods{"method", {"none", "pglz", "lz4", "zstd"}};

using OptionalSize = std::optional<std::int64_t>;

inline std::size_t to_size(std::int64_t number, const char* argument) {
  if (number < 0) throw nanobind::value_error((argument + std::string(" is negative")).c_str());
  return std::min<std::uint64_t>(number, PY_SSIZE_T_MAX);
}

inline std::size_t to_size(OptionalSize number, const char* argument, std::size_t otherwise) {
  return number ? to_size(*number, argument) : otherwise;
}

/// A negative offset counts from the end.
inline Place to_place(std::int64_t offset) {
  const auto bits = static_cast<std::uint64_t>(offset);
  return {static_cast<std::size_t>(std::min<std::uint64_t>(offset < 0 ? -bits : bits, SIZE_MAX)),
          offset < 0};
}

}  // namespace pglz::python

// Conversions between the types of the C and C++ interfaces.
#pragma once

#include <bit>
#include <cstddef>

#include "pglz/libpglz.h"
#include "pglz/result.hpp"
#include "pglz/source.hpp"

namespace pglz::capi {

inline libpglz_status to_c(Status status) {
  return static_cast<libpglz_status>(status);
}

inline libpglz_result to_c(const Result& result) {
  return {to_c(result.status), result.size, result.position};
}

/// For the functions that return a status and report a size through a pointer.
inline libpglz_status to_c(const Result& result, std::size_t* written) {
  if (written != nullptr) *written = result ? result.size : 0;
  return to_c(result.status);
}

/// C may pass any int for an enum, which C++ must not read as that enum.
template <class To, class From>
To from_c_enum(const From& value) {
  return std::bit_cast<To>(value);
}

inline Source from_c(const libpglz_source& source) {
  if (source.data != nullptr) return ConstBytes(source.data, source.size);
  return {source.size, source.read, source.context};
}

inline Cancel from_c(const libpglz_cancel* cancel) {
  return cancel != nullptr ? Cancel{cancel->requested, cancel->context} : Cancel{};
}

}  // namespace pglz::capi

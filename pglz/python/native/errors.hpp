// Turns the library's failures into exceptions.
#pragma once

#include "buffers.hpp"
#include "pglz/result.hpp"

namespace pglz::python {

/// A pglz.Error.
nb::object make_error(const Result& failure, const nb::bytes& partial = nb::bytes(""));

/// Raises MemoryError, what a signal handler raised, or a pglz.Error.
[[noreturn]] void fail(const Result& failure, const nb::bytes& partial = nb::bytes(""));

inline std::size_t checked_size(const Result& result) {
  if (!result) fail(result);
  return result.size;
}

/// The valid part of `output`, which after a failure goes into the exception.
inline nb::bytes checked_output(const Result& result, NewBytes& output) {
  nb::bytes bytes = output.finish(result.size);
  if (!result) fail(result, bytes);
  return bytes;
}

}  // namespace pglz::python

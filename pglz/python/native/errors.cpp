#include "errors.hpp"

#include <new>
#include <string>

namespace pglz::python {
namespace {

const char* name_of(Status status) {
  switch (status) {
#include "status_names.inc"
  }
  return "unknown";
}

std::string message_of(const Result& failure) {
  const char* const phrase = describe(failure.status);
  switch (failure.status) {
    case Status::missing_chunk:
    case Status::repeated_chunk:
    case Status::wrong_chunk_size:
    case Status::surplus_chunk:
      return "chunk " + std::to_string(failure.position) + ": " + phrase;
    case Status::invalid_argument:
    case Status::too_large:
    case Status::missing_segment:
    case Status::no_commit_log:
    case Status::index_mismatch:
      return phrase;
    default:
      return "byte " + std::to_string(failure.position) + ": " + phrase;
  }
}

}  // namespace

nb::object make_error(const Result& failure, const nb::bytes& partial) {
  return nb::module_::import_("pglz").attr("Error")(message_of(failure).c_str(),
                                                    name_of(failure.status), failure.position,
                                                    partial, shows_only_at_end(failure.status));
}

void fail(const Result& failure, const nb::bytes& partial) {
  if (failure.status == Status::out_of_memory) throw std::bad_alloc();
  if (failure.status != Status::cancelled) {
    const nb::object error = make_error(failure, partial);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
  throw nb::python_error();
}

}  // namespace pglz::python

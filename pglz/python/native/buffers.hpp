// The bytes that come from Python and go to it, none of which are copied.
#pragma once

#include <nanobind/nanobind.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "pglz/bytes.hpp"

namespace pglz::python {

namespace nb = nanobind;

/// Holds any object with contiguous bytes, which meanwhile can't be resized or closed. It is made
/// and destroyed under the GIL.
template <int flags>
class HeldBuffer {
 public:
  HeldBuffer() = default;
  explicit HeldBuffer(nb::handle object) {
    if (!hold(object)) throw nb::python_error();
  }
  HeldBuffer(HeldBuffer&& other) noexcept : view_(std::exchange(other.view_, {})) {}
  HeldBuffer& operator=(HeldBuffer&& other) noexcept {
    std::swap(view_, other.view_);
    return *this;
  }
  ~HeldBuffer() { PyBuffer_Release(&view_); }

  /// Sets Python's error if it fails.
  bool hold(nb::handle object) { return PyObject_GetBuffer(object.ptr(), &view_, flags) == 0; }

  [[nodiscard]] auto* data() const {
    return static_cast<std::conditional_t<flags == PyBUF_WRITABLE, char, const char>*>(view_.buf);
  }
  [[nodiscard]] std::size_t size() const { return view_.len; }

 private:
  Py_buffer view_{};
};

using Buffer = HeldBuffer<PyBUF_SIMPLE>;
using WritableBuffer = HeldBuffer<PyBUF_WRITABLE>;

/// A bytes object that the library fills before Python sees it.
class NewBytes {
 public:
  explicit NewBytes(std::size_t capacity)
      : object_(nb::steal(
            PyBytes_FromStringAndSize(nullptr, std::min<std::size_t>(capacity, PY_SSIZE_T_MAX)))) {
    if (!object_.is_valid()) throw nb::python_error();
    ask_for_huge_pages();
  }

  [[nodiscard]] char* data() const { return PyBytes_AS_STRING(object_.ptr()); }
  [[nodiscard]] std::size_t size() const { return PyBytes_GET_SIZE(object_.ptr()); }

  /// Gives up the first `kept` bytes, which must all have been written.
  nb::bytes finish(std::size_t kept) {
    PyObject* bytes = object_.release().ptr();
    if (_PyBytes_Resize(&bytes, kept) != 0) throw nb::python_error();
    return nb::steal<nb::bytes>(bytes);
  }

 private:
  /// Faulting in small pages takes twice as long as decoding into them, and freeing them holds the
  /// GIL.
  void ask_for_huge_pages() const {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page_size = std::size_t{2} << 20U;
    void* start = data();
    std::size_t room = size();
    if (std::align(huge_page_size, huge_page_size, start, room) != nullptr) {
      madvise(start, room - room % huge_page_size, MADV_HUGEPAGE);
    }
#endif
  }

  nb::object object_;
};

/// Runs `work`, which reads or writes about `size` bytes, while other threads run Python. For less
/// than a few microseconds of decoding, handing over the GIL would cost more than it gains.
template <class Work>
auto without_gil(std::size_t size, Work work) {
  constexpr std::size_t least_size = std::size_t{16} * 1024;
  if (size < least_size) return work();
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace pglz::python

template <int flags>
struct nanobind::detail::type_caster<pglz::python::HeldBuffer<flags>> {
  NB_TYPE_CASTER(pglz::python::HeldBuffer<flags>,
                 const_name<flags == PyBUF_WRITABLE>("_typeshed.WriteableBuffer",
                                                     "_typeshed.ReadableBuffer"))

  bool from_python(handle object, uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (value.hold(object)) return true;
    PyErr_Clear();
    return false;
  }
};

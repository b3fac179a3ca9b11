// Makes malloc, realloc and operator new fail on request, on every thread of the program.
#pragma once

#include <cstddef>
#include <initializer_list>

namespace pglz::test {

/// While it lives, allocation number `first` fails, counted from 0, and if `lasting` all after it.
class FailingAllocator {
 public:
  FailingAllocator(std::size_t first, bool lasting);
  FailingAllocator(const FailingAllocator&) = delete;
  FailingAllocator& operator=(const FailingAllocator&) = delete;
  ~FailingAllocator();

  /// Whether an allocation has failed since the last one was constructed.
  static bool has_struck();
};

/// Runs `attempt(first, lasting)` with each of its allocations failing in turn, until it makes no
/// more. It must construct a FailingAllocator from them. Returns the number of allocations.
template <class Attempt>
std::size_t fail_each_allocation(const Attempt& attempt) {
  for (std::size_t first = 0;; ++first) {
    for (const bool lasting : {false, true}) attempt(first, lasting);
    if (!FailingAllocator::has_struck()) return first;
  }
}

}  // namespace pglz::test

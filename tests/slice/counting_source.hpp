// A stream behind a read function that checks and counts what is asked of it.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

#include "pglz/source.hpp"

namespace pglz::test {

struct CountingSource {
  ConstBytes stream;
  std::size_t calls_before_failure = SIZE_MAX;
  std::size_t calls = 0;
  std::size_t bytes = 0;
  std::size_t lowest = SIZE_MAX;
  std::size_t highest = 0;

  static bool read(void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& self = *static_cast<CountingSource*>(context);
    const bool inside =
        size != 0 && offset < self.stream.size() && size <= self.stream.size() - offset;
    CHECK(inside);
    if (!inside || self.calls++ >= self.calls_before_failure) return false;
    self.bytes += size;
    self.lowest = std::min(self.lowest, offset);
    self.highest = std::max(self.highest, offset + size);
    std::memcpy(buffer, &self.stream[offset], size);
    return true;
  }

  Source source() { return {stream.size(), read, this}; }
};

}  // namespace pglz::test

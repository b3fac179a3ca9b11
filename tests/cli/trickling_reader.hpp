#pragma once

#include <algorithm>
#include <string_view>

#include "io/reader.hpp"

namespace pglz::cli {

/// Like a pipe whose writer is slow.
class TricklingReader : public Reader {
 public:
  TricklingReader(std::string_view bytes, std::size_t step) : rest_(bytes), step_(step) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override {
    const std::size_t count = rest_.copy(output, std::min(step_, capacity));
    rest_.remove_prefix(count);
    return count;
  }

  std::string_view rest_;
  std::size_t step_;
};

}  // namespace pglz::cli

// Inputs on which a compressor's search can degenerate.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/values.hpp"

namespace pglz::bench {

struct InputKind {
  std::string name;
  Buffer (*make)(std::size_t size);
};

/// The first is ordinary text, to compare the others with.
std::vector<InputKind> input_kinds();

}  // namespace pglz::bench

// Deciding what a value's stored bytes are, and writing its file.
#pragma once

#include <mutex>

#include "recover/joined_value.hpp"
#include "recover/outcome.hpp"
#include "recover/survey.hpp"

namespace pglz::cli {

/// What the recoveries of all values share, on any number of threads.
struct Export {
  const Options& options;
  const Folder& folder;
  /// Never overwritten.
  std::vector<const File*> inputs;
  TableFacts table;
  /// Held by the one thread that may need memory for all of a large value.
  std::mutex large_value{};
};

Outcome recover(JoinedValue& value, Export& shared);

}  // namespace pglz::cli

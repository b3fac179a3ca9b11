// Finding and reading the files that the user names.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/values.hpp"

namespace pglz::bench {

struct Input {
  std::string path;
  std::string name;  ///< Short, unless that would be ambiguous.
};

/// The named files, and the files below the named folders, each folder in sorted order. What can't
/// be listed is kept, for read_input() to explain.
std::vector<Input> list_inputs(const std::vector<std::string>& paths);

/// What one row of a table is measured on: a file, or a column with a file for each value.
struct Subject {
  std::string name;
  std::vector<Input> files;
};

std::vector<Subject> each_alone(const std::vector<Input>& inputs);

/// The files of each folder together, in the order in which the folders first appear.
std::vector<Subject> by_folder(const std::vector<Input>& inputs);

bool same_file_as_any(const std::string& path, const std::vector<Input>& inputs);

/// At most the first `limit` bytes. Throws a std::runtime_error that gives the reason.
Buffer read_input(const Input& input, std::size_t limit);

}  // namespace pglz::bench

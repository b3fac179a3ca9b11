#include "support/inputs.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <memory>
#include <stdexcept>

namespace pglz::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_datum_size = (std::size_t{1} << 30U) - 1;

/// Doesn't follow links to folders, which could form a loop.
void list_folder(const fs::path& folder, const fs::path& name, std::vector<Input>& inputs) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error) inputs.push_back({folder, name.empty() ? folder : name});
  std::sort(entries.begin(), entries.end());
  for (const fs::path& entry : entries) {
    if (!fs::is_directory(entry, error)) {
      inputs.push_back({entry, name / entry.filename()});
    } else if (!fs::is_symlink(entry, error)) {
      list_folder(entry, name / entry.filename(), inputs);
    }
  }
}

/// Gives the items that share a name their paths as names.
void make_names_distinct(std::vector<Input>& inputs) {
  std::map<std::string, int> uses;
  for (const Input& input : inputs) ++uses[input.name];
  for (Input& input : inputs) {
    if (uses[input.name] > 1) input.name = input.path;
  }
}

}  // namespace

std::vector<Input> list_inputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  for (const fs::path path : paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      list_folder(path, {}, inputs);
    } else {
      inputs.push_back({path, path.has_filename() ? path.filename() : path});
    }
  }
  make_names_distinct(inputs);
  return inputs;
}

std::vector<Subject> each_alone(const std::vector<Input>& inputs) {
  std::vector<Subject> subjects;
  subjects.reserve(inputs.size());
  for (const Input& input : inputs) subjects.push_back({input.name, {input}});
  return subjects;
}

std::vector<Subject> by_folder(const std::vector<Input>& inputs) {
  std::vector<Input> folders;
  std::map<std::string, std::vector<Input>> files;
  for (const Input& input : inputs) {
    const fs::path folder = fs::absolute(input.path).lexically_normal().parent_path();
    if (files[folder].empty()) folders.push_back({folder, folder.filename()});
    files[folder].push_back(input);
  }
  make_names_distinct(folders);
  std::vector<Subject> subjects;
  subjects.reserve(folders.size());
  for (const Input& folder : folders) subjects.push_back({folder.name, files[folder.path]});
  return subjects;
}

bool same_file_as_any(const std::string& path, const std::vector<Input>& inputs) {
  return std::any_of(inputs.begin(), inputs.end(), [&](const Input& input) {
    std::error_code ignored;
    return fs::equivalent(path, input.path, ignored);
  });
}

Buffer read_input(const Input& input, std::size_t limit) {
  std::error_code error;
  const fs::file_status status = fs::status(input.path, error);
  if (error) throw std::runtime_error(error.message());
  if (fs::is_directory(status)) throw std::runtime_error("the folder can't be listed");
  // Opening a pipe could wait forever, and a device may never end.
  if (!fs::is_regular_file(status)) throw std::runtime_error("not a regular file");

  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(input.path.c_str(), "rb"));
  if (!file) throw std::runtime_error(std::strerror(errno));
  const std::uintmax_t size = std::min<std::uintmax_t>(fs::file_size(input.path), limit);
  if (size > max_datum_size) throw std::runtime_error("over PostgreSQL's 1 GB limit; use --limit");

  Buffer contents(size);
  if (size > 0) contents.resize(std::fread(contents.data(), 1, size, file.get()));
  if (std::ferror(file.get()) != 0) throw std::runtime_error(std::strerror(errno));
  return contents;
}

}  // namespace pglz::bench

// Files that get their name only once they are whole.
#pragma once

#include <string>

#include "io/file.hpp"

namespace pglz::cli {

/// Makes the signals that end the process remove every TemporaryFile first. Call it before any
/// thread starts.
void remove_temporary_files_on_signals();

/// Where new files go, and the permissions that they get.
struct Folder {
  /// Empty, or ends in a slash.
  std::string path;
  mode_t mode = 0600;
};

/// A hidden file, open for reading and writing, that is removed unless it is published.
class TemporaryFile {
 public:
  /// `name` stands for the file in messages.
  explicit TemporaryFile(const Folder& folder, const std::string& name = {});
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const File& file() const { return file_; }

  /// Closes the file and moves it to `path`, in the same folder, in one step. Returns false if
  /// something is there and `overwrite` is not set.
  [[nodiscard]] bool publish(const std::string& path, bool overwrite);

 private:
  std::string path_;
  File file_;
  bool published_ = false;
};

}  // namespace pglz::cli

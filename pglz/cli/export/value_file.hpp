// The files that export writes.
#pragma once

#include <unistd.h>

#include <functional>
#include <mutex>

#include "export/outcome.hpp"
#include "export/survey.hpp"

namespace pglz::cli {

/// What the recoveries of all values share, on any number of threads.
struct Export {
  const Options& options;
  const Folder& folder;
  /// Those are never overwritten.
  std::function<bool(const std::string& path)> is_input;
  TableFacts table;
  /// Held by the one thread that may need memory for all of a large value.
  std::mutex large_value{};
};

/// A file for the value that `outcome` tells of. One that gets no bytes is never made.
class ValueFile {
 public:
  ValueFile(const Export& shared, Outcome& outcome) : shared_(shared), outcome_(outcome) {}

  void write(std::string_view piece) {
    if (!buffer_)
      buffer_.emplace(file_.emplace(shared_.folder, shared_.folder.path + outcome_.name).file());
    buffer_->write(piece);
    size_ += piece.size();
  }

  /// The last file that is published is the one that the report names.
  void publish(const std::string& suffix) {
    if (!buffer_ || !file_) return;
    buffer_->flush();
    const std::string name = outcome_.name + (suffix.empty() ? "" : "." + suffix);
    const std::string path = shared_.folder.path + name;
    // To replace a file in one step, it would have to wait for the disk. That is slow, and the
    // input can give the old file again.
    if (shared_.options.force && !shared_.is_input(path)) ::unlink(path.c_str());
    const bool published = file_->publish(path, false);
    outcome_.file_name = published ? name : "";
    outcome_.file_size = size_;
    if (published) return;
    outcome_.blocked = true;
    outcome_.add_note("not written: " + name +
                      (shared_.options.force ? " is a folder or an input" : " already exists"));
  }

 private:
  const Export& shared_;
  Outcome& outcome_;
  std::optional<TemporaryFile> file_;
  std::optional<OutputBuffer<const File>> buffer_;
  std::uint64_t size_ = 0;
};

}  // namespace pglz::cli

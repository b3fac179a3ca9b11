// Keeping any number of bytes for later.
#pragma once

#include <cstring>
#include <optional>

#include "io/byte_stream.hpp"
#include "io/temporary_file.hpp"

namespace pglz::cli {

/// Bytes that lie in memory up to a limit, and beyond it in a temporary file.
class Spool {
 public:
  static constexpr std::size_t default_memory_limit = std::size_t{1} << 20;

  explicit Spool(Folder folder, std::size_t memory_limit = default_memory_limit)
      : folder_(std::move(folder)), memory_limit_(memory_limit) {}

  void append(std::string_view bytes) {
    if (tail_.size() >= memory_limit_) {
      (file_ ? *file_ : file_.emplace(folder_)).file().write(tail_.view());
      spilled_ += tail_.size();
      tail_.resize(0);
    }
    tail_.append(bytes);
  }

  [[nodiscard]] std::uint64_t size() const { return spilled_ + tail_.size(); }

  void read_at(std::uint64_t offset, MutableBytes buffer) const {
    const std::uint64_t end = offset + buffer.size();
    const std::size_t in_file = std::clamp(spilled_, offset, end) - offset;
    if (file_) file_->file().read_at(offset, buffer.first(in_file));
    if (end <= spilled_) return;
    std::memcpy(&buffer[in_file], tail_.data() + (offset + in_file - spilled_),
                buffer.size() - in_file);
  }

  [[nodiscard]] ReadAt reader() const { return std::bind_front(&Spool::read_at, this); }

 private:
  Folder folder_;
  std::size_t memory_limit_;
  std::optional<TemporaryFile> file_;
  std::uint64_t spilled_ = 0;
  Buffer tail_;
};

}  // namespace pglz::cli

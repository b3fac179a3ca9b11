// The files that a table's pages lie in.
#pragma once

#include <sys/stat.h>

#include <span>

#include "recover/files.hpp"
#include "toast/growing_buffer.hpp"

namespace pglz::recover {

struct Segment {
  /// The N of NAME.N, or 0.
  std::uint32_t number = 0;
  /// Pages before it are lost.
  bool follows_gap = false;
  /// Of its first byte: the number of its first block, times the size of a page.
  std::uint64_t location = 0;
  struct stat status {};

  [[nodiscard]] std::uint64_t size() const { return static_cast<std::uint64_t>(status.st_size); }
};

class Segments {
 public:
  /// `allocator` must outlive it.
  explicit Segments(const toast::Allocator& allocator) : buffer_(allocator) {}

  /// Finds those that aren't empty. `subject` gets the name of a file that fails.
  Result find(const char* path, Path& subject);

  /// In the order of their numbers.
  [[nodiscard]] std::span<Segment> all() const {
    return {reinterpret_cast<Segment*>(buffer_.data()), count_};
  }
  /// The last that starts at `location` or before it, or null.
  [[nodiscard]] const Segment* at(std::uint64_t location) const;

  bool name(const Segment& segment, Path& path) const;
  /// Fills `output` from `offset` on. `path` gets the file's name.
  Result read(const Segment& segment, std::uint64_t offset, MutableBytes output, Path& path) const;

 private:
  bool add(std::uint32_t number);

  Path first_path_{};
  std::uint32_t first_number_ = 0;
  toast::GrowingBuffer buffer_;
  std::size_t count_ = 0;
};

}  // namespace pglz::recover

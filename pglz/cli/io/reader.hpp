// Reading from front to back, with a look ahead, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "io/buffer.hpp"
#include "io/file.hpp"

namespace pglz::cli {

class Progress;

class Reader {
 public:
  static constexpr std::size_t default_piece_size = std::size_t{128} * 1024;

  explicit Reader(std::size_t piece_size = default_piece_size) : max_piece_size_(piece_size) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  virtual ~Reader();

  /// The next `wanted` bytes or more; fewer only if the input ends. Valid until the next peek().
  std::string_view peek(std::size_t wanted = 1) {
    if (buffer_.size() - start_ < wanted && !ended_) refill(wanted);
    return buffer_.view().substr(start_);
  }

  /// Passes over bytes that peek() has shown.
  void skip(std::size_t count) { start_ += count; }

  /// Makes `bytes` the next to be read.
  void unread(std::string_view bytes);

 private:
  /// Returns 0 only at the end. `capacity` is never small.
  virtual std::size_t fill(char* output, std::size_t capacity) = 0;

  void refill(std::size_t wanted);

  Buffer buffer_;
  std::size_t start_ = 0;
  /// Starts at one page, so that a look at a header reads little.
  std::size_t piece_size_ = 4096;
  std::size_t max_piece_size_;
  bool ended_ = false;
};

class FileReader : public Reader {
 public:
  explicit FileReader(const File& file, Progress* progress = nullptr)
      : file_(file), progress_(progress) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override;

  const File& file_;
  Progress* progress_;
};

/// Reads part of a file without moving its position.
class RangeReader : public Reader {
 public:
  RangeReader(const File& file, std::uint64_t begin, std::uint64_t end,
              std::size_t piece_size = default_piece_size)
      : Reader(piece_size), file_(file), next_(begin), end_(end) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override;

  const File& file_;
  std::uint64_t next_;
  std::uint64_t end_;
};

class MemoryReader : public Reader {
 public:
  explicit MemoryReader(std::string_view bytes) : rest_(bytes) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override;

  std::string_view rest_;
};

/// Reads to the end, or until it has more than `limit` bytes.
Buffer read_all(Reader& reader, std::size_t limit = SIZE_MAX);

/// The unsigned number that these bytes spell.
std::uint64_t big_endian(std::string_view bytes);
std::uint64_t little_endian(std::string_view bytes);

}  // namespace pglz::cli

// Reading from front to back, with a look ahead, in bounded memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "io/buffer.hpp"
#include "io/file.hpp"

namespace pglz::cli {

/// Fills the buffer with the bytes at this offset, or throws.
using ReadAt = std::function<void(std::uint64_t offset, MutableBytes buffer)>;

class ByteStream {
 public:
  static constexpr std::size_t default_piece_size = std::size_t{128} * 1024;

  /// Returns how much it wrote, which is 0 only at the end. It has room for a page or more.
  using Fill = std::function<std::size_t(char* output, std::size_t room)>;

  explicit ByteStream(Fill fill, std::size_t piece_size = default_piece_size)
      : fill_(std::move(fill)), max_piece_size_(piece_size) {}
  explicit ByteStream(const File& file);
  explicit ByteStream(std::string_view bytes);
  ByteStream(ReadAt read_at, std::uint64_t begin, std::uint64_t end,
             std::size_t piece_size = default_piece_size);

  /// The next `wanted` bytes or more; fewer only if the input ends. Valid until the next peek().
  std::string_view peek(std::size_t wanted = 1) {
    if (buffer_.size() - start_ < wanted && !ended_) refill(wanted);
    return buffer_.view().substr(start_);
  }

  /// Passes over bytes that peek() has shown.
  void skip(std::size_t count) {
    start_ += count;
    position_ += count;
  }

  bool starts_with(std::string_view bytes) { return peek(bytes.size()).starts_with(bytes); }
  bool take_prefix(std::string_view bytes) {
    return starts_with(bytes) && !take(bytes.size()).empty();
  }
  /// From 1 to `limit` bytes, or none at the end. Valid until the next peek().
  std::string_view take(std::uint64_t limit = SIZE_MAX);
  /// Takes what is left, or stops once it has more than `limit` bytes.
  Buffer take_all(std::size_t limit = SIZE_MAX);

  [[nodiscard]] std::uint64_t position() const { return position_; }
  /// A BadValue from the fill function ends the stream, so that the bytes before it can be
  /// salvaged. This is its message, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  void refill(std::size_t wanted);

  Fill fill_;
  Buffer buffer_;
  std::size_t start_ = 0;
  std::uint64_t position_ = 0;
  /// Starts at one page, so that a look at a header reads little.
  std::size_t piece_size_ = 4096;
  std::size_t max_piece_size_;
  bool ended_ = false;
  std::string fault_;
};

}  // namespace pglz::cli

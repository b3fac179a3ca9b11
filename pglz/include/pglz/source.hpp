// The caller's side of a long call: where it gets its stream from, and how it is stopped.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "pglz/bytes.hpp"

namespace pglz {

/// A stream in memory, or behind a function that fetches any range of it. It owns neither.
class Source {
 public:
  /// Copies stream bytes [offset, offset + size) to `buffer`, and returns false if it can't. The
  /// range is never empty and never passes the end. It may be asked for again. Must not throw.
  using Read = bool (*)(void* context, std::size_t offset, void* buffer, std::size_t size);

  /// Takes whatever converts to ConstBytes.
  template <class Container,
            class = std::enable_if_t<std::is_convertible_v<const Container&, ConstBytes>>>
  Source(const Container& stream) noexcept
      : data_(ConstBytes(stream).data()), size_(ConstBytes(stream).size()) {}

  /// `function` runs on the reading thread, and gets `context` as it is.
  Source(std::size_t size, Read function, void* context) noexcept
      : size_(size), read_(function), context_(context) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// The stream's bytes if it is in memory, else null.
  [[nodiscard]] const std::uint8_t* data() const noexcept { return data_; }
  /// Calls the read function. False if that fails, or if the stream is in memory.
  [[nodiscard]] bool read(std::size_t offset, MutableBytes buffer) const noexcept {
    return read_ != nullptr && read_(context_, offset, buffer.data(), buffer.size());
  }

 private:
  const std::uint8_t* data_ = nullptr;
  std::size_t size_ = 0;
  Read read_ = nullptr;
  void* context_ = nullptr;
};

/// Lets the caller stop a long call, which then reports Status::cancelled.
struct Cancel {
  /// Polled about once a millisecond or more often. Returns true to stop. Must not throw.
  bool (*requested)(void* context) = nullptr;
  void* context = nullptr;
};

}  // namespace pglz

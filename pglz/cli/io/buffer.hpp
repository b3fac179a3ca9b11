// Bytes on the heap.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>
#include <string_view>
#include <utility>

#include "pglz/bytes.hpp"

namespace pglz::cli {

inline std::string_view as_text(ConstBytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Unlike a vector it touches no byte until that is written, and realloc() moves a large block
/// without a copy. So it takes up only as much memory as has been put in it.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) { resize(size); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it thinks that std::optional destroys twice.
  ~Buffer() { std::free(data_); }

  [[nodiscard]] char* data() { return data_; }
  [[nodiscard]] const char* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view view() const { return {data_, size_}; }

  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    void* moved = std::realloc(data_, capacity);
    if (moved == nullptr) throw std::bad_alloc();
    data_ = static_cast<char*>(moved);
    capacity_ = capacity;
  }

  /// Like reserve(), but many small steps take linear time.
  void grow(std::size_t capacity) {
    if (capacity > capacity_) reserve(std::max(capacity, capacity_ + capacity_ / 4));
  }

  void resize(std::size_t size) {
    grow(size);
    size_ = size;
  }

  void append(std::string_view bytes) {
    const std::size_t start = size_;
    resize(start + bytes.size());
    if (data_ != nullptr) bytes.copy(data_ + start, bytes.size());
  }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace pglz::cli

// Collects text in a buffer, which it empties through a function if it has one.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pglz/bytes.hpp"

namespace pglz::format {

class TextWriter {
 public:
  using Drain = bool (*)(void* context, ConstBytes text);

  /// Without `drain`, or once that has returned false, what doesn't fit is only counted.
  explicit TextWriter(MutableBytes buffer, Drain drain = nullptr, void* context = nullptr)
      : buffer_(buffer), drain_(drain), context_(context) {}

  void put(char character) {
    ++size_;
    if (used_ < buffer_.size() || flush()) buffer_[used_++] = static_cast<std::uint8_t>(character);
  }

  void put(std::string_view text) { put_bytes(text); }

  void put_bytes(ConstBytes bytes) {
    size_ += bytes.size();
    do {
      const std::size_t count = std::min(bytes.size(), buffer_.size() - used_);
      std::copy_n(bytes.data(), count, buffer_.data() + used_);
      used_ += count;
      bytes = bytes.subspan(count);
    } while (!bytes.empty() && flush());
  }

  /// With leading zeros if it is narrower than `width`.
  void put_number(std::uint64_t number, std::size_t width = 1, int base = 10) {
    std::array<char, 64> digits;  // NOLINT(*-member-init): written before it is read.
    const auto count = static_cast<std::size_t>(
        std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr -
        digits.data());
    for (; width > count; --width) put('0');
    put_bytes({digits.data(), count});
  }

  void put_hex(ConstBytes bytes) {
    for (const std::uint8_t byte : bytes) put_number(byte, 2, 16);
  }

  /// Empties the buffer, and returns whether it could.
  bool flush() {
    if (drain_ != nullptr && used_ != 0 && !drain_(context_, buffer_.first(used_)))
      drain_ = nullptr;
    if (drain_ != nullptr) used_ = 0;
    return drains();
  }

  [[nodiscard]] bool drains() const { return drain_ != nullptr; }
  /// Of all that has been put.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  MutableBytes buffer_;
  Drain drain_;
  void* context_;
  std::size_t used_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace pglz::format

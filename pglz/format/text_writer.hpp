// Collects text in a buffer. What doesn't fit is only counted.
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
  explicit TextWriter(MutableBytes buffer) : room_(buffer) {}

  void put(char character) { put_bytes({&character, 1}); }
  void put(std::string_view text) { put_bytes(text); }

  void put_bytes(ConstBytes bytes) {
    size_ += bytes.size();
    const std::size_t count = std::min(bytes.size(), room_.size());
    std::copy_n(bytes.data(), count, room_.data());
    room_ = room_.subspan(count);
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

  /// Of all that has been put.
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  MutableBytes room_;
  std::uint64_t size_ = 0;
};

}  // namespace pglz::format

// Writes items one at a time, and never past the end of the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/format.hpp"
#include "pglz/bytes.hpp"

namespace pglz::encode {

struct Match {
  std::size_t length = 0;
  std::size_t offset = 0;
};

class TagWriter {
 public:
  explicit TagWriter(MutableBytes output)
      : begin_(output.data()), next_(begin_), end_(begin_ + output.size()) {}

  /// Like put_match(), returns false if the item doesn't fit.
  [[nodiscard]] bool put_literal(std::uint8_t byte) {
    if (!start_item(1)) return false;
    *next_++ = byte;
    return true;
  }

  [[nodiscard]] bool put_match(Match match) {
    const bool is_long = match.length >= format::min_long_match;
    if (!start_item(is_long ? format::long_tag_size : format::short_tag_size)) return false;
    *control_ |= static_cast<std::uint8_t>(1U << (items_ - 1));
    const std::size_t nibble = is_long ? format::length_nibble : match.length - format::min_match;
    *next_++ = static_cast<std::uint8_t>(match.offset >> 8U << 4U | nibble);
    *next_++ = static_cast<std::uint8_t>(match.offset);
    if (is_long) *next_++ = static_cast<std::uint8_t>(match.length - format::min_long_match);
    return true;
  }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(next_ - begin_); }

 private:
  bool start_item(std::size_t item_size) {
    const bool starts_group = items_ == format::items_per_group;
    if (static_cast<std::size_t>(end_ - next_) < item_size + (starts_group ? 1 : 0)) return false;
    if (starts_group) {
      control_ = next_++;
      *control_ = 0;
      items_ = 0;
    }
    ++items_;
    return true;
  }

  std::uint8_t* begin_;
  std::uint8_t* next_;
  std::uint8_t* end_;
  std::uint8_t* control_ = nullptr;
  std::size_t items_ = format::items_per_group;  ///< In the group that `control_` heads.
};

}  // namespace pglz::encode

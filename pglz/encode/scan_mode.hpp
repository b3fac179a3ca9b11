// Chooses how to scan each stretch, from what the stretches before it were like.
#pragma once

#include <algorithm>
#include <cstddef>

namespace pglz::encode {

/// What a parser made of one stretch.
struct StretchOutcome {
  std::size_t bytes;
  std::size_t items;
  /// Searched positions whose key wasn't in the window.
  std::size_t misses;

  /// Whether the table offered a match almost everywhere. The data then has few distinct keys.
  [[nodiscard, gnu::always_inline]] bool is_saturated() const {
    constexpr std::size_t items_per_miss = 8;
    return misses * items_per_miss < items;
  }
};

class ScanMode {
 public:
  [[gnu::always_inline]] explicit ScanMode(std::size_t dense_item_length)
      : dense_item_length_(dense_item_length) {}

  /// Whether items are short enough for it to pay to enter every position.
  [[nodiscard, gnu::always_inline]] bool is_dense() const {
    return needs_long_key_ ||
           (recent_items_ * dense_item_length_ > recent_bytes_ && skip_mask() == 0);
  }

  /// Whether every position has a match, yet the matches are short, as in text of a few letters.
  [[nodiscard, gnu::always_inline]] bool needs_long_key() const { return needs_long_key_; }

  /// The most bytes to skip after a miss: 0, unless there has been no match for kilobytes. It is
  /// one less than a power of two.
  [[nodiscard, gnu::always_inline]] std::size_t skip_mask() const {
    return (std::size_t{1} << std::min(barren_stretches_ / stretches_per_skip_bit,
                                       most_skip_bits)) -
           1;
  }

  [[gnu::always_inline]] void adapt(StretchOutcome last) {
    barren_stretches_ = last.items == last.bytes ? barren_stretches_ + 1 : 0;
    recent_items_ += last.items - recent_items_ / 4;
    recent_bytes_ += last.bytes - recent_bytes_ / 4;
    needs_long_key_ =
        last.misses * items_per_miss < last.items && last.items * short_item_length > last.bytes;
  }

 private:
  static constexpr std::size_t stretches_per_skip_bit = 3;
  static constexpr std::size_t most_skip_bits = 6;
  /// The long key doubles the cost of entering, so it takes more than mere saturation.
  static constexpr std::size_t items_per_miss = 32;
  static constexpr std::size_t short_item_length = 10;

  std::size_t dense_item_length_;
  std::size_t recent_items_ = 0;  ///< Both sums lose a quarter with each stretch.
  /// Every input starts with many literals, since the window is empty. This keeps them from
  /// counting as short items.
  std::size_t recent_bytes_ = 1024;
  std::size_t barren_stretches_ = 0;  ///< How many in a row have had no match.
  bool needs_long_key_ = false;
};

}  // namespace pglz::encode

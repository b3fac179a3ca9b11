// Longest matches from a suffix array. Slower than hash chains on most data, but no data is worse.
//
// Sort all the suffixes of a block of the input, and the ones that share the most with a position
// stand next to it. Only those that start in its window may be used, so a bit set over the sorted
// order marks them: as the position advances, one bit is set and one cleared. The longest match is
// then one of the two nearest marked neighbours.
//
// The sort doubles the depth to which the suffixes are in order with each linear pass. No match is
// longer than 273 bytes, so nine passes always suffice.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "encode/stream_writer.hpp"
#include "pglz/bytes.hpp"

namespace pglz::encode {

class SortedWindow {
 public:
  /// The number of 16-bit words of working memory.
  static std::size_t memory_words(std::size_t input_size);

  SortedWindow(ConstBytes input, std::uint16_t* memory) : input_(input), memory_(memory) {}

  /// Sorts a block that covers `position`, the one before it, and many after it.
  void sort_from(std::size_t position);

  [[nodiscard]] bool covers(std::size_t position) const { return position < covered_end_; }

  [[nodiscard]] std::size_t covered_end() const { return covered_end_; }

  /// Takes time in proportion to the distance from the last position asked for.
  Match longest_match(std::size_t position);

 private:
  static constexpr std::size_t max_block_size = 32768;
  static constexpr std::size_t word_bits = 64;

  /// A set of ranks, with one summary bit for each word so that gaps are crossed quickly.
  class RankSet {
   public:
    static constexpr std::size_t none = SIZE_MAX;
    void clear();
    void toggle(std::size_t rank);
    /// The nearest member above or below `rank`, which is no member.
    template <bool Above>
    [[nodiscard]] std::size_t neighbour(std::size_t rank) const;

   private:
    std::array<std::uint64_t, max_block_size / word_bits> words_;
    std::array<std::uint64_t, max_block_size / word_bits / word_bits> summary_;
  };

  void slide_to(std::size_t index);

  ConstBytes input_;
  std::uint16_t* memory_;
  std::size_t block_start_ = 0;
  std::size_t covered_end_ = 0;
  const std::uint16_t* order_ = nullptr;  ///< The block's indexes, sorted by their suffixes.
  const std::uint16_t* ranks_ = nullptr;  ///< Its inverse.
  std::size_t window_end_ = 0;            ///< `window_` holds the ranks in reach of this index.
  RankSet window_;
};

}  // namespace pglz::encode

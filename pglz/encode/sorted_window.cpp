#include "encode/sorted_window.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>
#include <utility>

#include "encode/match_length.hpp"
#include "format/format.hpp"

namespace pglz::encode {
namespace {

/// Manber and Myers's prefix doubling. Suffixes that agree so far form a group, which is named by
/// its first place in the order.
class SuffixSorter {
 public:
  static constexpr std::size_t arrays = 4;

  SuffixSorter(ConstBytes block, std::uint16_t* memory)
      : size_(block.size()),
        order_(memory),
        groups_(order_ + size_),
        new_order_(groups_ + size_),
        spare_(new_order_ + size_) {
    sort_by_first_byte(block);
    bool tied = true;
    for (std::size_t depth = 1; tied && depth < format::max_match; depth *= 2) {
      reorder(depth);
      tied = regroup(depth);
    }
    for (std::size_t rank = 0; rank < size_; ++rank) groups_[order_[rank]] = rank;
  }

  [[nodiscard]] const std::uint16_t* order() const { return order_; }
  [[nodiscard]] const std::uint16_t* ranks() const { return groups_; }

 private:
  void sort_by_first_byte(ConstBytes block) {
    std::array<std::uint16_t, 256> starts{};
    for (const std::uint8_t byte : block) ++starts[byte];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint16_t{0});
    for (std::size_t i = 0; i < size_; ++i) groups_[i] = starts[block[i]];
    for (std::size_t i = 0; i < size_; ++i) order_[starts[block[i]]++] = i;
  }

  /// Sorts each group by what follows its first `depth` bytes; nothing sorts first.
  void reorder(std::size_t depth) {
    std::uint16_t* const next_place = spare_;
    std::iota(next_place, next_place + size_, std::uint16_t{0});
    const auto place = [&](std::size_t i) { new_order_[next_place[groups_[i]]++] = i; };
    for (std::size_t i = size_ - std::min(size_, depth); i < size_; ++i) place(i);
    for (std::size_t rank = 0; rank < size_; ++rank) {
      if (order_[rank] >= depth) place(order_[rank] - depth);
    }
    std::swap(order_, new_order_);
  }

  /// Splits the groups to twice the depth. Returns whether any still has two members.
  bool regroup(std::size_t depth) {
    std::uint32_t last_key = UINT32_MAX;
    std::size_t group = 0;
    std::size_t count = 0;
    for (std::size_t rank = 0; rank < size_; ++rank) {
      const std::size_t i = order_[rank];
      const std::uint32_t rest = i + depth < size_ ? groups_[i + depth] : UINT16_MAX;
      const std::uint32_t key = std::uint32_t{groups_[i]} << 16U | rest;
      const std::size_t is_new = key != last_key ? 1 : 0;
      group = std::max(group, rank * is_new);  // A branch here would be unpredictable.
      count += is_new;
      spare_[i] = group;
      last_key = key;
    }
    std::swap(groups_, spare_);
    return count < size_;
  }

  std::size_t size_;
  std::uint16_t* order_;
  std::uint16_t* groups_;
  std::uint16_t* new_order_;
  std::uint16_t* spare_;
};

}  // namespace

void SortedWindow::RankSet::clear() {
  words_.fill(0);
  summary_.fill(0);
}

void SortedWindow::RankSet::toggle(std::size_t rank) {
  const std::size_t word = rank / word_bits;
  const std::uint64_t before = words_[word];
  const std::uint64_t after = before ^ std::uint64_t{1} << rank % word_bits;
  words_[word] = after;
  summary_[word / word_bits] ^= std::uint64_t{(before == 0) != (after == 0)} << word % word_bits;
}

template <bool Above>
std::size_t SortedWindow::RankSet::neighbour(std::size_t rank) const {
  const auto beyond = [](std::size_t bit) {
    return Above ? UINT64_MAX << 1U << bit : ~(UINT64_MAX << bit);
  };
  const auto nearest = [](std::size_t word, std::uint64_t bits) {
    return word * word_bits + (Above ? std::countr_zero(bits) : std::bit_width(bits) - 1);
  };
  std::size_t word = rank / word_bits;
  if (const std::uint64_t bits = words_[word] & beyond(rank % word_bits))
    return nearest(word, bits);

  std::size_t top = word / word_bits;
  std::uint64_t bits = summary_[top] & beyond(word % word_bits);
  while (bits == 0) {
    if (top == (Above ? summary_.size() - 1 : 0)) return none;
    bits = summary_[Above ? ++top : --top];
  }
  word = nearest(top, bits);
  return nearest(word, words_[word]);
}

std::size_t SortedWindow::memory_words(std::size_t input_size) {
  return SuffixSorter::arrays * std::min(input_size, max_block_size);
}

void SortedWindow::sort_from(std::size_t position) {
  block_start_ = position - std::min(position, format::max_offset + 1);
  const std::size_t size = std::min(max_block_size, input_.size() - block_start_);
  const std::size_t block_end = block_start_ + size;
  covered_end_ = block_end == input_.size() ? block_end : block_end - format::max_match;
  const SuffixSorter sorter(input_.subspan(block_start_, size), memory_);
  order_ = sorter.order();
  ranks_ = sorter.ranks();
  window_.clear();
  window_end_ = 0;
}

void SortedWindow::slide_to(std::size_t index) {
  for (std::size_t i = std::min(index, window_end_); i < std::max(index, window_end_); ++i) {
    window_.toggle(ranks_[i]);
    if (i >= format::max_offset) window_.toggle(ranks_[i - format::max_offset]);
  }
  window_end_ = index;
}

Match SortedWindow::longest_match(std::size_t position) {
  assert(position >= block_start_ && covers(position));
  const std::size_t index = position - block_start_;
  slide_to(index);
  const std::uint8_t* here = input_.data() + position;
  const std::size_t limit = std::min(format::max_match, input_.size() - position);
  Match best;
  for (const std::size_t rank :
       {window_.neighbour<false>(ranks_[index]), window_.neighbour<true>(ranks_[index])}) {
    if (rank == RankSet::none) continue;
    const std::size_t offset = index - order_[rank];
    const std::size_t length = match_length(here, here - offset, limit);
    if (length > best.length) best = {length, offset};
  }
  return best;
}

}  // namespace pglz::encode

// The longest match at a position, exactly, in time linear in the input.
//
// Every position is linked to the one before it that has the same key: its first 3 bytes in one set
// of chains, and its first 6 in another. The rest of the last match found is already a match here,
// so the search only has to find a longer one. That contains every key of the string that it must
// match, so the chain of any one of those keys holds all the candidates. The search follows the
// rarest key, whose chain is short, and picks again each time the match grows.
//
// Short walks along chains are free: each ends a search or lengthens a match, which happens at most
// twice for each byte. Long walks are paid from a credit that grows with the input. When that runs
// out, a suffix array (sorted_window.hpp) takes over for a block.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "encode/match_length.hpp"
#include "encode/sorted_window.hpp"
#include "encode/stream_writer.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

/// Links every position to the one before it whose first bytes have the same hash.
struct HashChains {
  static constexpr std::size_t capacity = 16384;
  std::array<std::uint16_t, 16384> newest;   ///< For each hash, the low 16 bits of a position.
  std::array<std::uint16_t, capacity> gaps;  ///< For each position, the distance less one.
};

/// There is a set of chains for keys of each of these sizes.
inline constexpr std::array<std::size_t, 2> key_sizes = {format::min_match, 6};
using LongestMatchFinderTables = std::array<HashChains, key_sizes.size()>;

class LongestMatchFinder {
 public:
  LongestMatchFinder(ConstBytes input, LongestMatchFinderTables& tables,
                     std::uint16_t* sort_memory);

  /// A length under format::min_match means no match. Positions must increase.
  [[gnu::always_inline]] Match longest_match(std::size_t position) {
    assert(position < input_.size());
    const std::size_t known = match_end_ - std::min(match_end_, position);
    Match match{std::max(known, format::min_match - 1), match_offset_};
    if (position >= ready_end_ || was_cut_) [[unlikely]] {
      match = search_after_preparing(position, {known, match_offset_});
    } else {
      match = search(position, match, format::max_match);
    }
    match_end_ = position + match.length;
    match_offset_ = match.offset;
    was_cut_ = match.length == format::max_match;
    return match;
  }

  /// The offset of any match at `position`, or 0. It is one less than the last one asked for.
  std::size_t shortest_match(std::size_t position);

 private:
  static constexpr std::size_t free_steps = 12;
  /// About half of what sorting costs.
  static constexpr std::ptrdiff_t steps_per_byte = 12;
  /// Enough to get through a bad page of otherwise easy data.
  static constexpr std::ptrdiff_t max_credit = steps_per_byte * 16384;
  /// Little enough not to matter if the next block is as bad.
  static constexpr std::ptrdiff_t credit_after_sort = steps_per_byte * 1024;

  /// The entries in `gaps` of the longest keys that fit a string.
  struct Keys {
    const std::uint16_t* first;
    const std::uint16_t* last;
  };

  [[nodiscard, gnu::always_inline]] Keys keys_of(std::size_t position, std::size_t length) const {
    assert(length >= format::min_match && position >= first_linked_ &&
           position + length <= linked_);
    const std::size_t level = length >= key_sizes[1] ? 1 : 0;
    const std::uint16_t* const first = &tables_[level].gaps[position - first_linked_];
    return {first, first + length - key_sizes[level]};
  }

  /// Whether the match at `offset` has the last two bytes of one that is longer than `length`.
  [[gnu::always_inline]] static bool may_exceed(const std::uint8_t* here, std::size_t offset,
                                                std::size_t length) {
    const std::uint8_t* const probe = here + length - 1;
    return format::load<std::uint16_t>(probe) == format::load<std::uint16_t>(probe - offset);
  }

  /// Improves on `match`, whose length is at least 2, as far as possible.
  [[gnu::always_inline]] Match search(std::size_t position, Match match, std::size_t limit) {
    const std::uint8_t* const here = input_.data() + position;
    const std::size_t reach = std::min(format::max_offset, position);
    while (match.length < limit) {
      const Keys keys = keys_of(position, match.length + 1);
      const std::uint16_t* const key = *keys.first > *keys.last ? keys.first : keys.last;
      std::size_t offset = 0;
      for (std::size_t steps = 0;; ++steps) {
        offset += *(key - offset) + 1;
        if (offset > reach) return match;
        if (steps == free_steps) return search_on_credit(position, match, limit);
        if (!may_exceed(here, offset, match.length)) continue;
        const std::size_t length = match_length(here, here - offset, limit);
        if (length > match.length) {
          match = {length, offset};
          break;
        }
      }
    }
    return match;
  }

  Match search_after_preparing(std::size_t position, Match known);
  Match search_on_credit(std::size_t position, Match match, std::size_t limit);
  void link_ahead(std::size_t position);

  ConstBytes input_;
  LongestMatchFinderTables& tables_;
  SortedWindow sorted_;
  unsigned hash_shift_ = 0;
  std::size_t first_linked_ = 0;  ///< The position of the first entry of the chains' `gaps`.
  std::size_t linked_ = 0;        ///< Positions from here on aren't in the chains yet.
  /// Before this, the chains are in use and cover the longest possible match.
  std::size_t ready_end_ = 0;
  std::ptrdiff_t credit_;
  std::size_t credited_ = 0;  ///< The bytes before this have earned their credit.

  // The last match found. Its rest is a match at later positions.
  std::size_t match_end_ = 0;
  std::size_t match_offset_ = 0;
  bool was_cut_ = false;  ///< It was as long as a match can be, and may go on.
};

}  // namespace pglz::encode

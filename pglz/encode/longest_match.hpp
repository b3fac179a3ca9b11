// The longest match at a position, exactly, in time linear in the input.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "encode/match_length.hpp"
#include "encode/repeat_table.hpp"
#include "encode/sorted_window.hpp"
#include "encode/stream_writer.hpp"
#include "format/format.hpp"

namespace pglz::encode {

/// Links every position to the one before it whose first bytes have the same hash.
struct HashChains {
  static constexpr std::size_t capacity = 16384;
  std::array<std::uint16_t, 8192> newest;    ///< For each hash, the low 16 bits of a position.
  std::array<std::uint16_t, capacity> gaps;  ///< For each position, the distance less one.
};

struct MatchFinderTables {
  HashChains short_chains;
  HashChains long_chains;
};

/// A longer match than the one known contains each key of the string that it must match, so the
/// chain of any one key holds them all, and a rare key has a short chain. Each byte of input earns
/// a few steps along chains. When they run out, a suffix array takes over for a block.
class MatchFinder {
 public:
  MatchFinder(ConstBytes input, MatchFinderTables& tables, std::uint16_t* sort_memory);

  /// A length under format::min_match means no match. Positions must increase.
  [[gnu::always_inline]] Match longest_match(std::size_t position) {
    const std::size_t advance = position - position_;
    const bool was_cut = match_.length == format::max_match;
    match_.length -= std::min(match_.length, advance);
    position_ = position;
    if (sorted_.covers(position)) return match_ = sorted_.longest_match(position);

    const std::size_t limit = std::min(format::max_match, input_.size() - position);
    if (was_cut) {
      const std::uint8_t* rest = input_.data() + position + match_.length;
      match_.length += match_length(rest, rest - match_.offset, limit - match_.length);
    }
    if (position + limit > linked_) link_ahead();
    credit_ = std::min(credit_ + static_cast<std::ptrdiff_t>(advance) * steps_per_byte, max_credit);
    match_.length = std::max(match_.length, format::min_match - 1);
    while (match_.length < limit && improve(limit)) {
    }
    if (credit_ < 0) [[unlikely]] {
      sorted_.sort_from(position);
      credit_ = credit_after_sort;
      match_ = sorted_.longest_match(position);
    }
    return match_;
  }

  /// The offset of a match of format::min_match bytes that starts one byte before the last position
  /// asked for, or 0.
  std::size_t shortest_match_before();

 private:
  static constexpr std::size_t short_key = format::min_match;
  static constexpr std::size_t long_key = 6;
  /// Sorting costs about as much as this many steps for each byte.
  static constexpr std::ptrdiff_t steps_per_byte = 12;
  /// Enough to get through a bad page of otherwise easy data.
  static constexpr std::ptrdiff_t max_credit = steps_per_byte * 32768;
  /// Little enough not to matter if the next block is as bad.
  static constexpr std::ptrdiff_t credit_after_sort = steps_per_byte * 2048;
  /// After this many steps it pays to look for the rarest key.
  static constexpr std::ptrdiff_t patience = 8;

  void link_ahead();

  /// Looks for any match longer than `match_`; false if there is none, or the credit runs out.
  [[gnu::always_inline]] bool improve(std::size_t limit) {
    const std::size_t needed = match_.length + 1;
    const bool is_long = needed >= long_key;
    const HashChains& chains = is_long ? tables_.long_chains : tables_.short_chains;
    const std::uint16_t* const first_key = &chains.gaps[position_ - first_linked_];
    const std::uint16_t* const last_key = first_key + needed - (is_long ? long_key : short_key);
    const std::uint16_t* key = *first_key > *last_key ? first_key : last_key;

    const std::uint8_t* here = input_.data() + position_;
    const std::size_t reach = std::min(format::max_offset, position_);
    std::ptrdiff_t steps = 0;
    for (std::size_t offset = *key + 1; offset <= reach; offset += *(key - offset) + 1) {
      const std::size_t length = match_length(here, here - offset, limit);
      credit_ -= 1 + static_cast<std::ptrdiff_t>(length / 32);
      if (length >= needed) {
        match_ = {length, offset};
        return credit_ >= 0;
      }
      if (++steps == patience) {
        const std::uint16_t* rarest = std::max_element(first_key, last_key + 1);
        credit_ -= (last_key - first_key) / 8;
        if (rarest != key) {
          key = rarest;
          offset = 0;
        }
      }
    }
    return false;
  }

  ConstBytes input_;
  MatchFinderTables& tables_;
  SortedWindow sorted_;
  unsigned hash_shift_;
  std::size_t first_linked_ = 0;  ///< The position of the first entry of the chains' `gaps`.
  std::size_t linked_ = 0;        ///< Positions from here on aren't in the chains yet.
  std::ptrdiff_t credit_;
  std::size_t position_ = 0;
  Match match_;  ///< At `position_`.
};

}  // namespace pglz::encode

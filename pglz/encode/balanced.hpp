// Level::balanced: the longest of five candidates, which then grows backwards over the items before
// it.
//
// The finder (repeat_finder.hpp) looks for keys of 3 bytes, the shortest match there is, which
// PostgreSQL never does. The latest occurrence of so short a key is seldom the longest match. So
// wherever there is one, a second table is asked too, whose buckets hold the latest four positions
// that began with the same 5 bytes. All five candidates are measured without a branch, by one
// vector comparison each, and only a tie at the vector's full width needs more.
//
// Five candidates often miss the longest match, which PostgreSQL finds by trying hundreds. But the
// match that was taken then ends just where the longest one differs from it, and the key there is
// likely to lead to the longest one after all. Growing that backwards (pending_matches.hpp) repairs
// the earlier choice, which recovers most of what a deep or lazy search would find.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "encode/greedy.hpp"
#include "encode/pending_matches.hpp"
#include "encode/repeat_finder.hpp"
#include "encode/repeat_table.hpp"
#include "encode/stretch.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

template <class Compare>
class BalancedParser {
 public:
  [[gnu::always_inline]] BalancedParser(BalancedTables& tables, std::size_t input_size)
      : finder_(tables.finder, input_size),
        chooser_{tables.buckets.data(), reset_slots(tables.buckets, input_size / ways, 0),
                 PendingMatches(tables.matches)} {}

  [[gnu::always_inline]] std::size_t parse(const InputStretch& stretch, StagedItems& items) {
    const StagedItems start = items;
    finder_.scan(stretch, chooser_);
    const std::size_t covered = chooser_.matches.write(stretch, items);
    finder_.adapt(stretch, items.count_since(start), covered);
    return covered;
  }

 private:
  static constexpr FinderSettings settings{.key_size = 3,
                                           .long_key_size = 8,
                                           .dense_item_length = 5,
                                           .probe_width = 1,
                                           .entered_at_end = 2,
                                           .inner_spacing = 6};
  static constexpr std::size_t bucket_key_size = 5;
  static constexpr std::size_t ways = 4;
  static constexpr unsigned way_bits = 64 / ways;

  /// A rating holds a length above an offset, so that one maximum picks both.
  static constexpr unsigned offset_bits = std::bit_width(format::max_offset);

  struct MatchChooser {
    std::uint64_t* buckets;
    unsigned shift;
    PendingMatches matches;

    /// Returns what the bucket held before.
    [[gnu::always_inline]] std::uint64_t enter(const InputStretch& stretch,
                                               const std::uint8_t* here) {
      const std::uint64_t hash = hash_key(here, bucket_key_size);
      const std::uint64_t bucket = buckets[hash >> shift];
      buckets[hash >> shift] =
          bucket << way_bits | static_cast<std::uint16_t>(stretch.position_of(here));
      return bucket;
    }

    [[gnu::always_inline]] Match take(const InputStretch& stretch, const std::uint8_t* here,
                                      std::size_t short_offset) {
      const std::uint64_t bucket = enter(stretch, here);
      const MatchLengths<Compare> lengths(stretch, here);
      // A stale or empty way gives some offset within the input, which is merely a poor candidate.
      const auto candidate = [&](std::size_t way) __attribute__((always_inline)) {
        const auto earlier = static_cast<std::size_t>(bucket >> way_bits * way);
        return std::max<std::size_t>((stretch.position_of(here) - earlier) & format::max_offset, 1);
      };
      const auto rough_rating = [&](std::size_t offset) __attribute__((always_inline)) {
        return lengths.estimate(offset) << offset_bits | offset;
      };
      const auto rating = [&](std::size_t offset) __attribute__((always_inline)) {
        return lengths.refine(offset, lengths.estimate(offset)) << offset_bits | offset;
      };

      std::size_t best = rough_rating(short_offset);
#pragma GCC unroll 4
      for (std::size_t way = 0; way < ways; ++way) {
        best = std::max(best, rough_rating(candidate(way)));
      }
      if (!lengths.is_exact(best >> offset_bits)) [[unlikely]] {
        best = rating(short_offset);
#pragma GCC unroll 4
        for (std::size_t way = 0; way < ways; ++way) {
          const std::size_t length = best >> offset_bits;
          if (length == format::max_match) break;
          const std::size_t offset = candidate(way);
          // Past the width of every kernel, one byte rules most candidates out.
          const std::uint8_t* const next = here + length;
          if (length >= simd::max_compare_width && *next != *(next - offset)) continue;
          best = std::max(best, rating(offset));
        }
      }
      const std::size_t length = best >> offset_bits;
      if (length < format::min_match) [[unlikely]] {
        return {};
      }
      const Match match{length, best & format::max_offset};
      matches.add(stretch, here, match);
      enter(stretch, here + 1);
      enter(stretch, here + length - 1);
      return match;
    }
  };

  RepeatFinder<Compare, settings> finder_;
  MatchChooser chooser_;
};

}  // namespace pglz::encode

// Level::balanced: the longest of five candidates, which then grows backwards over the items before
// it. That recovers most of what a deep or lazy search would find.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/greedy.hpp"
#include "encode/pending_matches.hpp"
#include "encode/repeat_table.hpp"
#include "encode/scanner.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

/// The scanner finds where 3 bytes repeat. Only there is a second table asked, whose buckets hold
/// the latest four positions that began with the same 5 bytes.
template <class Compare>
class BalancedParser {
 public:
  [[gnu::always_inline]] BalancedParser(BalancedTables& tables, std::size_t input_size)
      : scanner_(tables.scanner, input_size),
        taker_{tables.buckets.data(), reset_slots(tables.buckets, input_size / ways, 0),
               PendingMatches(tables.matches)} {}

  [[gnu::always_inline]] std::size_t parse(const Batch& batch, Items& items) {
    const Items start = items;
    scanner_.scan(batch, taker_);
    const std::size_t covered = taker_.matches.write(batch, items);
    scanner_.adapt(items.count_since(start), covered);
    return covered;
  }

 private:
  static constexpr ScanSettings settings{
      .key_size = 3, .dense_item_length = 6, .entered_at_end = 3};
  static constexpr std::size_t long_key_size = 5;
  static constexpr std::size_t ways = 4;
  static constexpr unsigned way_bits = 64 / ways;

  /// A rating holds a length above an offset, so that one maximum picks both.
  static constexpr unsigned offset_bits = std::bit_width(format::max_offset);

  struct Taker {
    std::uint64_t* buckets;
    unsigned shift;
    PendingMatches matches;

    /// Returns what the bucket held before.
    [[gnu::always_inline]] std::uint64_t enter(const Batch& batch, std::size_t index) {
      const std::uint64_t hash = hash_key(batch.bytes + index, long_key_size);
      const std::uint64_t bucket = buckets[hash >> shift];
      buckets[hash >> shift] =
          bucket << way_bits | static_cast<std::uint16_t>(batch.position + index);
      return bucket;
    }

    [[gnu::always_inline]] std::size_t take(const Batch& batch, std::size_t index,
                                            std::size_t short_offset) {
      const std::uint64_t bucket = enter(batch, index);
      const Ruler<Compare> ruler(batch, index);
      // A stale or empty way gives some offset within the input, which is merely a poor candidate.
      const auto candidate = [&](std::size_t way) __attribute__((always_inline)) {
        const auto earlier = static_cast<std::size_t>(bucket >> way_bits * way);
        return std::max<std::size_t>((batch.position + index - earlier) & format::max_offset, 1);
      };
      const auto rough_rating = [&](std::size_t offset) __attribute__((always_inline)) {
        return ruler.estimate(offset) << offset_bits | offset;
      };
      const auto rating = [&](std::size_t offset) __attribute__((always_inline)) {
        return ruler.refine(offset, ruler.estimate(offset)) << offset_bits | offset;
      };

      std::size_t best = rough_rating(short_offset);
#pragma GCC unroll 4
      for (std::size_t way = 0; way < ways; ++way)
        best = std::max(best, rough_rating(candidate(way)));
      if (!ruler.is_exact(best >> offset_bits)) [[unlikely]] {
        best = rating(short_offset);
#pragma GCC unroll 4
        for (std::size_t way = 0; way < ways; ++way) {
          const std::size_t length = best >> offset_bits;
          if (length == format::max_match) break;
          const std::size_t offset = candidate(way);
          // Past the width of every kernel, one byte rules most candidates out.
          const std::uint8_t* const next = batch.bytes + index + length;
          if (length >= simd::max_compare_width && *next != *(next - offset)) continue;
          best = std::max(best, rating(offset));
        }
      }
      const std::size_t length = best >> offset_bits;
      if (length < format::min_match) [[unlikely]] {
        return 0;
      }
      matches.add(batch, index, {length, best & format::max_offset});
      enter(batch, index + 1);
      enter(batch, index + length - 2);
      enter(batch, index + length - 1);
      return length;
    }
  };

  Scanner<Compare, settings> scanner_;
  Taker taker_;
};

}  // namespace pglz::encode

// PostgreSQL's compressor is greedy. It files every position under a hash of its next four bytes,
// in a chain that runs from the newest to the oldest. At each position it walks that chain, keeps
// the longest match (the nearest, among equals), and stops early once that is "good": at least a
// length that starts at `match_size_good` and drops by a percentage with each candidate.
//
// To write the same bytes, we must visit the same candidates, and stop at the same one. Two things
// can still be cheaper. The chains don't depend on the parse, so they are built ahead of the
// search, in loops that vectorise. And a candidate matters only if it beats the best so far, so
// most are dismissed by comparing the four bytes that end just past the best match.
#include "encode/postgres.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "encode/match_length.hpp"
#include "format/format.hpp"

namespace pglz::encode {
namespace {

constexpr std::size_t farthest_offset = format::max_offset - 1;
constexpr std::size_t hashed_bytes = 4;

/// Slots hold 16 bits of a position, so one that has been idle for 64 KB leads into the chain of
/// another slot. That only wastes time: it happens once the true chain has ended, and no position
/// of another slot shares four bytes with ours.
class PostgresSearch {
 public:
  PostgresSearch(ConstBytes input, const CompressOptions& options, PostgresTables& tables)
      : data_(input.data()), size_(input.size()), tables_(tables) {
    const Strategy strategy = options.strategy.value_or(default_strategy);
    good_ = static_cast<unsigned>(std::clamp<int>(strategy.match_size_good, 17, format::max_match));
    drop_ = static_cast<unsigned>(std::clamp(strategy.match_size_drop, 0, 100));
    signed_chars_ = options.char_sign == CharSign::platform
                        ? std::is_signed_v<char>
                        : options.char_sign == CharSign::signed_char;
    const std::size_t slots = 8 * std::bit_floor(std::clamp<std::size_t>(size_, 64, 1024));
    slot_mask_ = static_cast<unsigned>(slots - 1);
    std::fill_n(tables_.newest.data(), slots, static_cast<std::uint16_t>(-format::max_offset));
  }

  /// Positions must not decrease. A length under format::min_match means no match.
  [[gnu::always_inline]] Match find(std::size_t position) {
    if (position >= linked_) link_batch();
    if (size_ - position < hashed_bytes) return find_at_end(position);
    return drop_ < steep_drop ? walk<hashed_bytes>(position) : walk<1>(position);
  }

 private:
  /// From this drop on, `good` can fall to 2, and a mere hash collision can end the search.
  static constexpr unsigned steep_drop = 34;
  /// A batch covers any one item.
  static constexpr std::size_t batch_size = 288;
  static constexpr std::size_t link_mask = std::tuple_size_v<decltype(PostgresTables::links)> - 1;
  static_assert(batch_size >= format::max_match && batch_size + farthest_offset <= link_mask);

  template <class Char>
  static std::uint16_t hash(const std::uint8_t* bytes) {
    const auto at = [bytes](int i) {
      return static_cast<std::uint16_t>(static_cast<Char>(bytes[i]));
    };
    return static_cast<std::uint16_t>(at(0) << 6U ^ at(1) << 4U ^ at(2) << 2U ^ at(3));
  }

  [[nodiscard]] unsigned slot(std::size_t position) const {
    const std::uint8_t* bytes = data_ + position;
    if (size_ - position < hashed_bytes) {
      return (signed_chars_ ? static_cast<unsigned>(static_cast<std::int8_t>(*bytes)) : *bytes) &
             slot_mask_;
    }
    return (signed_chars_ ? hash<std::int8_t>(bytes) : hash<std::uint8_t>(bytes)) & slot_mask_;
  }

  template <class Char>
  void hash_batch(std::uint16_t* slots, std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) slots[i] = hash<Char>(data_ + linked_ + i) & slot_mask_;
  }

  void link_batch() {
    const std::size_t left = size_ - linked_;
    const std::size_t count = std::min(batch_size, left);
    const std::size_t whole = std::min(count, left - std::min(left, hashed_bytes - 1));
    std::array<std::uint16_t, batch_size> slots;
    if (signed_chars_) {
      hash_batch<std::int8_t>(slots.data(), whole);
    } else {
      hash_batch<std::uint8_t>(slots.data(), whole);
    }
    for (std::size_t i = whole; i < count; ++i) {
      slots[i] = static_cast<std::uint16_t>(slot(linked_ + i));
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t position = linked_ + i;
      std::uint16_t& newest = tables_.newest[slots[i]];
      tables_.links[position & link_mask] = static_cast<std::uint16_t>(position - newest - 1);
      newest = static_cast<std::uint16_t>(position);
    }
    linked_ += count;
  }

  [[nodiscard]] std::size_t next_offset(std::size_t position, std::size_t offset) const {
    return offset + 1 + tables_.links[(position - offset) & link_mask];
  }

  /// Candidates that share fewer than `Shortest` bytes count as sharing none.
  template <std::size_t Shortest>
  [[nodiscard, gnu::always_inline]] Match walk(std::size_t position) const {
    const std::uint8_t* here = data_ + position;
    const std::size_t limit = std::min(format::max_match, size_ - position);
    Match best;
    const std::uint8_t* probe = here;  // Ends with the byte that a longer match must add.
    unsigned good = good_;
    for (std::size_t offset = next_offset(position, 0); offset <= farthest_offset;
         offset = next_offset(position, offset)) {
      if (std::memcmp(probe, probe - offset, Shortest) == 0) {
        const std::size_t length = match_length(here, here - offset, limit);
        if (length > best.length) {
          best = {length, offset};
          if (length == limit) break;
          probe = here + length + 1 - Shortest;
        }
      }
      if (best.length >= good) break;
      good -= good * drop_ / 100;
    }
    return best.length >= hashed_bytes ? best : Match{};
  }

  /// The last three positions are filed under their first byte alone.
  [[nodiscard]] Match find_at_end(std::size_t position) const {
    if (size_ - position < format::min_match) return {};
    const unsigned own_slot = slot(position);
    std::size_t longest = 0;
    unsigned good = good_;
    for (std::size_t offset = next_offset(position, 0);
         offset <= farthest_offset && slot(position - offset) == own_slot;
         offset = next_offset(position, offset)) {
      const std::uint8_t* here = data_ + position;
      longest = std::max(longest, match_length(here, here - offset, format::min_match));
      if (longest == format::min_match) return {longest, offset};
      if (longest >= good) break;
      good -= good * drop_ / 100;
    }
    return {};
  }

  const std::uint8_t* data_;
  std::size_t size_;
  PostgresTables& tables_;
  std::size_t linked_ = 0;  ///< Positions before this one are in the chains.
  unsigned slot_mask_;
  unsigned good_;  ///< A match of this length ends the search at its first candidate.
  unsigned drop_;  ///< The percentage that `good` loses with each candidate.
  bool signed_chars_;
};

}  // namespace

bool compress_postgres(ConstBytes input, StreamWriter& writer, const CompressOptions& options,
                       PostgresTables& tables) {
  PostgresSearch search(input, options, tables);
  for (std::size_t position = 0; position < input.size();) {
    constexpr std::size_t stretch = StreamWriter::max_staged - format::max_match;
    const std::size_t end = position + std::min(stretch, input.size() - position);
    StagedItems items = writer.items();
    while (position < end) {
      const Match match = search.find(position);
      if (match.length == 0) {
        items.put_literal(input[position++]);
      } else {
        items.put_match(match);
        position += match.length;
      }
    }
    if (!writer.commit(items)) return false;
  }
  return true;
}

bool postgres_matches_within(std::size_t count, ConstBytes input, const CompressOptions& options,
                             PostgresTables& tables) {
  PostgresSearch search(input, options, tables);
  for (std::size_t position = 0; position < std::min(count, input.size()); ++position) {
    if (search.find(position).length != 0) return true;
  }
  return false;
}

}  // namespace pglz::encode

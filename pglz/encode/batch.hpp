// Feeds the input to the greedy parsers in batches that they may read past.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "encode/stream_writer.hpp"
#include "format/format.hpp"
#include "pglz/bytes.hpp"
#include "simd/compare.hpp"

namespace pglz::encode {

struct Batch {
  static constexpr std::size_t max_size = 1024;
  /// The first is short, so that the parsers soon know what kind of data a small value holds.
  static constexpr std::size_t first_size = 256;
  /// Tables take positions in multiples of this, and every batch but the last is such a multiple.
  static constexpr std::size_t granule = 16;
  /// How far a parser may read past `size`.
  static constexpr std::size_t padding = format::max_match + simd::max_compare_width;
  /// How far it may read before `bytes`, if the input starts that early: a match that grows
  /// backwards, its source, and a word before that.
  static constexpr std::size_t history =
      format::max_match + format::max_offset + sizeof(std::uint64_t);

  const std::uint8_t* bytes;
  std::size_t position;   ///< Of `bytes` in the input.
  std::size_t size;       ///< Items start within this many bytes.
  std::size_t available;  ///< They end within this many.

  /// Writes what items haven't covered of the batch as literals, and returns the new extent.
  [[gnu::always_inline]] std::size_t finish(std::size_t covered, Items& items) const {
    if (covered >= size) return covered;
    items.put_literals(bytes + covered, size - covered);
    return size;
  }
};

/// Measures the matches at one position of a batch, in two steps, as most need only the first.
template <class Compare>
class Ruler {
 public:
  [[gnu::always_inline]] Ruler(const Batch& batch, std::size_t index)
      : here_(batch.bytes + index), room_(batch.available - index) {}

  [[nodiscard, gnu::always_inline]] std::size_t estimate(std::size_t offset) const {
    return Compare::equal_bytes(Compare::difference(here_, here_ - offset));
  }

  [[nodiscard, gnu::always_inline]] bool is_exact(std::size_t estimate) const {
    return estimate < Compare::width && estimate <= room_;
  }

  [[nodiscard, gnu::always_inline]] std::size_t refine(std::size_t offset,
                                                       std::size_t estimate) const {
    const std::size_t limit = std::min(format::max_match, room_);
    if (estimate < Compare::width) return std::min(estimate, limit);
    const std::uint8_t* source = here_ - offset;
#pragma GCC unroll 8
    for (std::size_t done = Compare::width; done < format::max_match; done += Compare::width) {
      const auto difference = Compare::difference(here_ + done, source + done);
      if (difference != 0) return std::min(done + Compare::equal_bytes(difference), limit);
    }
    return limit;
  }

 private:
  const std::uint8_t* here_;
  std::size_t room_;
};

static_assert(Batch::max_size + 2 * format::max_match <= StreamWriter::max_staged);

/// Room for a padded copy of the input's end, and of the history before it.
using TailCopy = std::array<std::uint8_t, Batch::history + Batch::granule + 2 * Batch::padding>;

/// `parser.parse(batch, items)` returns how many bytes it has covered: at least the batch.
template <class Parser>
[[gnu::always_inline]] inline bool parse_in_batches(ConstBytes input, Parser& parser,
                                                    StreamWriter& writer, TailCopy& tail) {
  for (std::size_t position = 0; position < input.size();) {
    const std::size_t left = input.size() - position;
    Batch batch{input.data() + position, position, left, left};
    if (left >= Batch::granule + Batch::padding) {
      const std::size_t most = position == 0 ? Batch::first_size : Batch::max_size;
      batch.size = std::min(most, left - Batch::padding) / Batch::granule * Batch::granule;
    } else {
      const std::size_t history = std::min(position, Batch::history);
      std::memcpy(tail.data(), batch.bytes - history, history + left);
      std::memset(tail.data() + history + left, 0, Batch::padding);
      batch.bytes = tail.data() + history;
    }
    Items items = writer.items();
    position += parser.parse(batch, items);
    if (!writer.commit(items)) return false;
  }
  return true;
}

}  // namespace pglz::encode

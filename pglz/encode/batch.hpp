// Feeds the input to the greedy parsers in batches that they may read past.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "encode/match_length.hpp"
#include "encode/stream_writer.hpp"
#include "format/format.hpp"
#include "pglz/bytes.hpp"
#include "simd/compare.hpp"

namespace pglz::encode {

struct Batch {
  static constexpr std::size_t max_size = 1024;
  /// Tables take positions in multiples of this, and every batch but the last is such a multiple.
  static constexpr std::size_t granule = 16;
  /// How far a parser may read past `size` and past `available`.
  static constexpr std::size_t padding = 2 * simd::max_compare_width;
  /// How far it may read before `bytes`, if the input starts that early: a match that grows
  /// backwards, its source, and a word before that.
  static constexpr std::size_t history =
      format::max_match + format::max_offset + sizeof(std::uint64_t);

  const std::uint8_t* bytes;
  std::size_t position;   ///< Of `bytes` in the input.
  std::size_t size;       ///< Items start within this many bytes.
  std::size_t available;  ///< They end within this many.

  [[gnu::always_inline]] static std::size_t whole_granules(std::size_t count) {
    return (count + granule - 1) / granule * granule;
  }

  /// Writes what items haven't covered of the batch as literals, and returns the new extent.
  [[gnu::always_inline]] std::size_t finish(std::size_t covered, Items& items) const {
    if (covered >= size) return covered;
    items.put_literals(bytes + covered, size - covered);
    return size;
  }
};

/// The length of the match at `index` of the batch.
template <class Compare>
[[gnu::always_inline]] inline std::size_t measure(const Batch& batch, std::size_t index,
                                                  std::size_t offset) {
  const std::uint8_t* here = batch.bytes + index;
  const std::size_t length = Compare::equal_bytes(here, here - offset);
  if (length < Compare::width && index + length <= batch.available) [[likely]] {
    return length;
  }
  const std::size_t limit = std::min(format::max_match, batch.available - index);
  return padded_match_length<Compare>(here, here - offset, length, limit);
}

static_assert(Batch::max_size + 2 * format::max_match <= StreamWriter::max_staged);

/// What the input must hold after a batch for that batch to be read in place.
inline constexpr std::size_t batch_overrun = format::max_match + Batch::padding;

/// Room for a padded copy of the input's end, and of the history before it.
using TailCopy =
    std::array<std::uint8_t, Batch::history + Batch::granule + batch_overrun + Batch::padding>;

/// `parser.parse(batch, items)` returns how many bytes it has covered: at least the batch.
template <class Parser>
[[gnu::always_inline]] inline bool parse_in_batches(ConstBytes input, Parser& parser,
                                                    StreamWriter& writer, TailCopy& tail) {
  for (std::size_t position = 0; position < input.size();) {
    const std::size_t left = input.size() - position;
    Batch batch{input.data() + position, position, left, left};
    if (left >= Batch::granule + batch_overrun) {
      batch.size =
          std::min(Batch::max_size, left - batch_overrun) / Batch::granule * Batch::granule;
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

// Follows output bytes back through their matches to the literals that they are copies of.
//
// Every output byte is a literal, or a copy of an earlier byte, which is one or the other in turn.
// Following such a chain needs only the tags along it, not their output. In text most chains end
// within some 100 KB, however long the value is. In a table of records they may go all the way back
// to the first record, and then a decode from the start has to meet the trace.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "format/format.hpp"
#include "pglz/bytes.hpp"
#include "slice/block_walk.hpp"
#include "slice/budget.hpp"
#include "slice/forward.hpp"

namespace pglz::slice {

/// Keeps the set of output positions whose bytes are wanted, and always takes the highest. A
/// literal there settles it, and a match moves it back by less than 4096. So all of them stay
/// within 4096 of the highest, and a ring of that size holds them. Two that meet become one.
class Tracer {
 public:
  static constexpr std::size_t max_length = format::max_offset + 1;

  /// Fills `output`, of 1 to `max_length` bytes, with the bytes from `position` on. None of them
  /// lies after the walk's current block. If the walk stops before every byte is settled, `decoder`
  /// comes from the start of the stream to meet it, so the way gone is not wasted.
  bool trace(BlockWalk& walk, TraceBudget& budget, ForwardDecoder& decoder, std::uint64_t position,
             MutableBytes output);

 private:
  static constexpr std::size_t word_bits = 64;

  /// Output byte `copy` equals output byte `original`.
  struct Merge {
    std::uint16_t copy;
    std::uint16_t original;
  };

  /// Moves every wanted position out of the batch, which starts at output `start`.
  bool trace_batch(std::uint64_t start, TraceBudget& budget, MutableBytes output);
  bool settle_by_decoding(const BlockWalk& walk, ForwardDecoder& decoder, MutableBytes output);
  /// Moves a wanted position back together with up to `neighbours` wanted ones just before it, as
  /// far as one word of the ring holds them and their new places are free. Returns false, and does
  /// nothing, unless that is two or more.
  bool move_together(std::uint64_t position, std::size_t distance, std::size_t neighbours);
  /// Removes a wanted position, and returns the output byte that waited for it.
  std::uint16_t take(std::uint64_t position);
  void want(std::uint64_t position, std::uint16_t output_index);
  /// There must be a wanted position at or below `position`.
  [[nodiscard]] std::uint64_t highest_wanted(std::uint64_t position) const;

  std::uint64_t highest_;
  std::size_t wanted_count_;
  std::size_t merge_count_;
  std::array<std::uint64_t, max_length / word_bits> wanted_;
  /// For each wanted position, the output byte that waits for it.
  std::array<std::uint16_t, max_length> waiting_;
  std::array<Merge, max_length> merges_;
  decode::StepBatch batch_;
};

}  // namespace pglz::slice

// Walks a stream backwards, block by block.
//
// A stream can only be parsed forwards. So the walk finds a group start some way back (resync.hpp),
// measures the blocks from there to where it stands, and stacks up their sizes. Taking them off the
// stack gives each block's place in the input and in the output, last first. When they run out, it
// looks further back. A walk that starts at the end never learns the value's size, so it counts
// output positions down from a made-up one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "decode/batch.hpp"
#include "decode/scan.hpp"
#include "slice/budget.hpp"
#include "slice/fetcher.hpp"

namespace pglz::slice {

struct BlockSize {
  std::uint32_t input;
  std::uint32_t output;
};

/// Every step returns false if it meets damage, the start of the stream, or the end of its budget
/// or of its stack. The current block then stays as it was.
class BlockWalk {
 public:
  /// The output position given to the end of the stream by a walk that starts there.
  static constexpr std::uint64_t end_position = std::uint64_t{1} << 63U;

  /// Enough for any walk: each stretch ends with at most one block that is not full.
  static constexpr std::size_t stack_size(std::size_t stream_size) {
    constexpr std::size_t short_blocks_at_the_end = 2;
    return (stream_size / decode::StepBatch::max_input + 1) * 2 + short_blocks_at_the_end;
  }

  BlockWalk(StreamFetcher& fetcher, std::span<BlockSize> stack, TraceBudget& budget)
      : fetcher_(fetcher), stack_(stack), budget_(budget) {}

  /// Scans from the start, and stands after the block that holds output byte `end - 1`.
  bool start_after(std::uint64_t end);
  void start_at_end();

  /// Moves back to the block that holds output byte `position`.
  bool seek_back(std::uint64_t position);
  /// The same, for the first move, to the slice itself.
  bool find(std::uint64_t position);

  /// Parses the current block, at least up to output byte `position`.
  bool parse(std::uint64_t position, decode::StepBatch& batch);

  /// Where the current block starts.
  [[nodiscard]] std::size_t input_position() const { return input_position_; }
  [[nodiscard]] std::uint64_t output_position() const { return output_position_; }

 private:
  /// Only a literal ends a trace. Where there are hardly any, as in text of a few letters,
  /// searching on for the slice would be wasted too.
  [[nodiscard]] bool lacks_literals() const;
  bool step_back();
  bool push_block(std::size_t position, std::size_t limit);
  bool stack_earlier_stretch();

  StreamFetcher& fetcher_;
  std::span<BlockSize> stack_;
  TraceBudget& budget_;
  decode::BlockScanner scanner_;
  std::size_t stacked_ = 0;
  std::size_t stretch_ = 0;
  std::size_t input_position_ = 0;
  std::uint64_t output_position_ = 0;
  BlockSize size_{};
  std::uint64_t input_seen_ = 0;
  std::uint64_t literals_seen_ = 0;
};

}  // namespace pglz::slice

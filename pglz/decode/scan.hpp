// Reads a stream block by block without decoding it. A block is the groups that start within
// StepBatch::max_input bytes; the last few bytes of a stream are a block of their own.
#pragma once

#include <cstddef>

#include "decode/batch.hpp"
#include "decode/kernels.hpp"
#include "pglz/bytes.hpp"

namespace pglz::decode {

/// Both functions take `input` from the start of a group, and leave out the groups from `limit` on.
/// In the last block, `limit` must be the start of a group or lie beyond the input.
class BlockScanner {
 public:
  /// Unless the stream ends first, `input` must hold this many bytes.
  static constexpr std::size_t input_needed(std::size_t limit = unknown_size) {
    return (limit < StepBatch::max_input ? limit : StepBatch::max_input) + StepBatch::read_margin;
  }

  Extent measure(ConstBytes input, std::size_t limit = unknown_size);
  void parse(ConstBytes input, std::size_t limit, StepBatch& batch);

 private:
  const KernelFunctions& kernel_ = active_functions();
  LongTagForecast long_tags_{true};
};

}  // namespace pglz::decode

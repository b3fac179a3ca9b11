// Turns the steps of a Batch into output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/copy.hpp"

namespace pglz::decode {

/// A regular step copies `RunSize` literals and `MatchSize` bytes of match, whatever its lengths,
/// and the next step overwrites the excess. `NearStart` checks every offset against `history`; else
/// there must be a whole window of it.
template <class Copy, std::size_t RunSize, std::size_t MatchSize, bool NearStart>
class Replay {
 public:
  /// How far beyond the batch's output it may read and write.
  static constexpr std::size_t overrun = MatchSize > max_overrun ? MatchSize : max_overrun;
  static_assert(RunSize <= overrun && RunSize <= Batch::vector_size);

  /// Returns false if it meets a bad offset.
  [[gnu::noinline]] static bool run(const Batch& batch, const std::uint8_t* history,
                                    std::uint8_t* out) {
    const std::uint8_t* literal = batch.literals.data();
    for (std::size_t step = 0;; ++step) {
      step = regular_steps(batch, step, history, literal, out);

      const std::size_t run = batch.run_at(step);
      for (std::size_t at = RunSize; at < run; at += max_overrun) {
        Copy::template block<max_overrun>(out - run + at, literal - run + at);
      }
      if (step == batch.match_count) return true;
      const std::size_t offset = batch.offset_at(step);
      if (offset - 1 >= static_cast<std::size_t>(out - history)) return false;  // 0 wraps around.
      const std::size_t length = batch.length_at(step);
      prefetch_output<128>(out);
      copy_match<Copy>(out, offset, length);
      out += length;
    }
  }

 private:
  /// Returns the first other step, with its first block of literals copied and its run skipped. The
  /// last step is irregular, so the loop needs no bound.
  [[gnu::always_inline]] static std::size_t regular_steps(const Batch& batch, std::size_t first,
                                                          const std::uint8_t* history,
                                                          const std::uint8_t*& literal,
                                                          std::uint8_t*& out) {
    constexpr std::size_t unrolled = 4;
    for (;; first += unrolled) {
      prefetch_output<MatchSize * 2>(out);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < unrolled; ++i) {
        const std::size_t run = batch.run_at(first + i);
        const std::ptrdiff_t length = batch.length[first + i];
        const std::ptrdiff_t source = batch.source[first + i];
        Copy::template block<RunSize>(out, literal);
        out += run;
        literal += run;
        if (length < 0) [[unlikely]]
          return first + i;
        if (NearStart && source < history - out) [[unlikely]]
          return first + i;
        Copy::template block<MatchSize>(out, out + source);
        out += length;
      }
    }
  }
};

}  // namespace pglz::decode

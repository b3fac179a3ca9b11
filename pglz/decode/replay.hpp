// Turns the steps of a StepBatch into output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/copy.hpp"
#include "decode/cursor.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// A regular step copies `Widths::run_size` literals and `Widths::match_size` bytes of match,
/// whatever its lengths, and the next step overwrites the excess. `NearStart` checks every offset
/// against the history; without it there must be a whole window of history.
template <class Copy, class Widths, bool NearStart>
class Replay {
 public:
  // A step starts inside the batch's output, so its blocks end less than their size beyond it.
  static_assert(Widths::overrun >= Widths::run_size && Widths::overrun >= Widths::match_size &&
                Widths::overrun >= max_overrun);
  static_assert(StepBatch::vector_size >= Widths::run_size &&
                StepBatch::vector_size >= max_overrun);

  /// `Widths::overrun` bytes beyond the batch's output must be writable.
  [[gnu::always_inline]] Replay(const StepBatch& batch, const Cursor& cursor)
      : step_(batch.columns.data()),
        literal_(batch.literals.data()),
        out_(cursor.out),
        history_(cursor.history),
        prefetch_ahead_(cursor.prefetch_ahead) {}

  /// Takes one step, unless it is stuck at the last step or at a bad offset.
  [[gnu::always_inline]] void operator()() {
    simd::prefetch<Widths::match_size>(out_, prefetch_ahead_);
    step();
  }

  /// Takes the remaining steps. Returns false if one has a bad offset.
  [[gnu::always_inline]] bool finish(const StepBatch& batch) {
    // The last step gets stuck, so the loop needs no bound.
    do {
      simd::prefetch<2 * Widths::match_size>(out_, prefetch_ahead_);
    } while (step() && step() && step() && step());  // NOLINT(misc-redundant-expression)
    copy_rest_of_run(static_cast<std::uint16_t>(step_[StepBatch::run]));
    return step_ == batch.columns.data() + batch.match_count;
  }

 private:
  [[gnu::always_inline]] bool step() {
    const std::size_t run = static_cast<std::uint16_t>(step_[StepBatch::run]);
    std::ptrdiff_t length = step_[StepBatch::length];
    const std::ptrdiff_t source = step_[StepBatch::source];
    Copy::template block<Widths::run_size>(out_, literal_);
    std::uint8_t* const match = out_ + run;
    if (NearStart && source < history_ - match) [[unlikely]]
      return false;
    if (length >= 0) [[likely]] {
      Copy::template block<Widths::match_size>(match, match + source);
    } else {
      if (source == 0) return false;
      length &= ~std::ptrdiff_t{StepBatch::irregular};
      copy_rest_of_run(run);
      copy_match<Copy>(match, static_cast<std::size_t>(-source), static_cast<std::size_t>(length));
    }
    out_ = match + length;
    literal_ += run;
    ++step_;
    return true;
  }

  [[gnu::always_inline]] void copy_rest_of_run(std::size_t run) {
    for (std::size_t at = Widths::run_size; at < run; at += max_overrun) {
      Copy::template block<max_overrun>(out_ + at, literal_ + at);
    }
  }

  const std::int16_t* step_;
  const std::uint8_t* literal_;
  std::uint8_t* out_;
  const std::uint8_t* history_;
  std::uintptr_t prefetch_ahead_;
};

}  // namespace pglz::decode

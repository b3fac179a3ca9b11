// Turns the steps of a Batch into output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/copy.hpp"
#include "decode/cursor.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// A regular step copies `Gear::run_size` literals and `Gear::match_size` bytes of match, whatever
/// its lengths, and the next step overwrites the excess. `NearStart` checks every offset against
/// the history; without it there must be a whole window of history.
template <class Copy, class Gear, bool NearStart>
class Replay {
 public:
  // A step starts inside the batch's output, so its blocks end less than their size beyond it.
  static_assert(Gear::overrun >= Gear::run_size && Gear::overrun >= Gear::match_size &&
                Gear::overrun >= max_overrun);
  static_assert(Batch::vector_size >= Gear::run_size && Batch::vector_size >= max_overrun);

  /// `Gear::overrun` bytes beyond the batch's output must be writable.
  [[gnu::always_inline]] Replay(const Batch& batch, const Cursor& cursor)
      : step_(batch.columns.data()),
        literal_(batch.literals.data()),
        out_(cursor.out),
        history_(cursor.history),
        prefetch_ahead_(cursor.prefetch_ahead) {}

  /// Takes one step, unless it is stuck at the last step or at a bad offset.
  [[gnu::always_inline]] void operator()() {
    simd::prefetch<Gear::match_size>(out_, prefetch_ahead_);
    step();
  }

  /// Takes the remaining steps. Returns false if one has a bad offset.
  [[gnu::always_inline]] bool finish(const Batch& batch) {
    // The last step gets stuck, so the loop needs no bound.
    do {
      simd::prefetch<2 * Gear::match_size>(out_, prefetch_ahead_);
    } while (step() && step() && step() && step());  // NOLINT(misc-redundant-expression)
    copy_rest_of_run(static_cast<std::uint16_t>(step_[Batch::run]));
    return step_ == batch.columns.data() + batch.match_count;
  }

 private:
  [[gnu::always_inline]] bool step() {
    const std::size_t run = static_cast<std::uint16_t>(step_[Batch::run]);
    std::ptrdiff_t length = step_[Batch::length];
    const std::ptrdiff_t source = step_[Batch::source];
    Copy::template block<Gear::run_size>(out_, literal_);
    std::uint8_t* const match = out_ + run;
    if (NearStart && source < history_ - match) [[unlikely]]
      return false;
    if (length >= 0) [[likely]] {
      Copy::template block<Gear::match_size>(match, match + source);
    } else {
      if (source == 0) return false;
      length &= ~std::ptrdiff_t{Batch::irregular};
      copy_rest_of_run(run);
      copy_match<Copy>(match, static_cast<std::size_t>(-source), static_cast<std::size_t>(length));
    }
    out_ = match + length;
    literal_ += run;
    ++step_;
    return true;
  }

  [[gnu::always_inline]] void copy_rest_of_run(std::size_t run) {
    for (std::size_t at = Gear::run_size; at < run; at += max_overrun) {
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

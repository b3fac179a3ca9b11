// Turns the steps of a StepBatch into output.
//
// A step is some literals and then a match. Most steps are short, and their match lies well back.
// For those, take the 32 bytes at the match's offset before the step's *start*: from the literals'
// end on, they are the match. So a regular step is two loads, a blend and one store of 32 bytes,
// whatever its lengths, and the next step overwrites the excess:
//
//     literals       L L L . . . . . . . . .
//     out - offset   . . . M M M M M . . . .
//     out            L L L M M M M M . . . .
//
// One store matters because unaligned stores are what a decoder waits for. It also lets a record
// that copies the record before it read exactly what one store wrote, which the CPU can forward.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/batch.hpp"
#include "decode/careful.hpp"
#include "decode/copy.hpp"
#include "decode/cursor.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// `NearStart` checks every offset against the history; without it there must be a whole window of
/// history.
template <class Isa, bool NearStart>
class StepReplay {
 public:
  /// Writes the batch's output at `cursor.out`, where there must be room for it and for
  /// max_overrun bytes. A step that starts within a block of the room's end must be marked
  /// irregular. Returns false if a step has a bad offset.
  [[gnu::noinline]] static bool run(const StepBatch& batch, const Cursor& cursor) {
    assert(static_cast<std::size_t>(cursor.out_end - cursor.out) >= batch.output_size);
    assert(NearStart ||
           static_cast<std::size_t>(cursor.out - cursor.history) >= format::max_offset);
    StepReplay replay(batch, cursor);
    // The last step has offset 0, so the loop needs no bound.
    do {
      simd::prefetch<1>(replay.out_, replay.prefetch_ahead_);
    } while (replay.step());
    if (replay.step_ != batch.columns.data() + batch.match_count) return false;
    std::memcpy(replay.out_, replay.literal_, batch.run_at(batch.match_count));
    return true;
  }

 private:
  using Copy = VectorCopy<Isa>;

  static_assert(copy_block == StepBatch::block_size);
  static constexpr std::ptrdiff_t max_record = 4 * copy_block;

  [[gnu::always_inline]] StepReplay(const StepBatch& batch, const Cursor& cursor)
      : step_(batch.columns.data()),
        literal_(batch.literals.data()),
        out_(cursor.out),
        history_(cursor.history),
        safe_end_(cursor.out_end - max_overrun),
        prefetch_ahead_(cursor.prefetch_ahead) {}

  [[gnu::always_inline]] bool step() {
    const std::size_t run = static_cast<std::uint16_t>(step_[StepBatch::run]);
    std::ptrdiff_t length = step_[StepBatch::length];
    const std::ptrdiff_t source = step_[StepBatch::source];
    if (length >= 0 && source_is_in_history(source)) [[likely]] {
      Copy::store(out_, Copy::blend(literal_, step_ + StepBatch::run, out_ + source));
    } else {
      length &= ~std::ptrdiff_t{StepBatch::irregular};
      if (source == 0 || (NearStart && source < history_ - (out_ + run))) [[unlikely]]
        return false;
      simd::prefetch<max_record>(out_, prefetch_ahead_);
      const auto offset = static_cast<std::size_t>(-source);
      if (length > safe_end_ - out_) [[unlikely]] {
        copy_step_exactly(out_, literal_, run, offset, static_cast<std::size_t>(length));
      } else if (is_record(run, length, source)) [[unlikely]] {
        copy_record(length);
      } else {
        copy_literals(run);
        copy_match<Copy>(out_ + run, offset, static_cast<std::size_t>(length) - run);
      }
    }
    out_ += length;
    literal_ += run;
    ++step_;
    return true;
  }

  /// Whether the step repeats the bytes just before it, but for some at their start.
  [[nodiscard, gnu::always_inline]] bool is_record(std::size_t run, std::ptrdiff_t length,
                                                   std::ptrdiff_t source) const {
    return length == -source && length <= max_record && run <= copy_block &&
           source_is_in_history(source);
  }

  /// The step before was probably a record too. Its stores can be forwarded to these loads only if
  /// both have the same places, and if nothing is stored in between.
  [[gnu::always_inline]] void copy_record(std::ptrdiff_t length) {
    const std::uint8_t* const from = out_ - length;
    const auto first = Copy::blend(literal_, step_ + StepBatch::run, from);
    const auto second = Copy::load(from + copy_block);
    if (length <= max_record / 2) {
      Copy::store(out_, first);
      Copy::store(out_ + copy_block, second);
      return;
    }
    const auto third = Copy::load(from + 2 * copy_block);
    const auto fourth = Copy::load(from + 3 * copy_block);
    Copy::store(out_, first);
    Copy::store(out_ + copy_block, second);
    Copy::store(out_ + 2 * copy_block, third);
    Copy::store(out_ + 3 * copy_block, fourth);
  }

  [[nodiscard, gnu::always_inline]] bool source_is_in_history(std::ptrdiff_t source) const {
    return !NearStart || source >= history_ - out_;
  }

  [[gnu::noinline]] static void copy_step_exactly(std::uint8_t* out, const std::uint8_t* literals,
                                                  std::size_t run, std::size_t offset,
                                                  std::size_t length) {
    std::memcpy(out, literals, run);
    copy_match_exactly(out + run, offset, length - run);
  }

  [[gnu::always_inline]] void copy_literals(std::size_t run) {
    constexpr std::size_t usual_run = 16;
    Copy::template block<usual_run>(out_, literal_);
    for (std::size_t at = usual_run; at < run; at += StepBatch::block_size) [[unlikely]] {
        Copy::template block<StepBatch::block_size>(out_ + at, literal_ + at);
      }
  }

  const std::int16_t* step_;
  const std::uint8_t* literal_;
  std::uint8_t* out_;
  const std::uint8_t* history_;
  /// Copies of a step that ends here, or before, may overrun.
  const std::uint8_t* safe_end_;
  std::uintptr_t prefetch_ahead_;
};

}  // namespace pglz::decode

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
//
// In prose nearly every step fits one block, and a branch takes care of the others. In JSON a
// quarter are longer, and that branch would often be mispredicted. There a step is copied in
// *pieces* of one block, and each turn of the loop moves on, to the next piece or to the next step,
// by conditional moves. A turn then waits for the one before, which would slow prose down.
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
  /// max_overrun bytes. A step that ends within a block of the room's end must be marked
  /// irregular. Returns false if a step has a bad offset.
  [[gnu::noinline]] static bool run(const StepBatch& batch, const Cursor& cursor) {
    assert(static_cast<std::size_t>(cursor.out_end - cursor.out) >= batch.output_size);
    assert(NearStart ||
           static_cast<std::size_t>(cursor.out - cursor.history) >= format::max_offset);
    StepReplay replay(batch, cursor);
    // The last step has offset 0, so the loops need no bound.
    if (suits_pieces(batch)) {
      do {
        replay.copy_regular_steps_in_pieces();
      } while (replay.copy_any_step());
    } else {
      do {
        replay.copy_short_regular_steps();
      } while (replay.copy_any_step());
    }
    if (replay.step_ != batch.columns.data() + batch.match_count) return false;
    std::memcpy(replay.out_, replay.literal_, batch.run_at(batch.match_count));
    return true;
  }

 private:
  using Copy = VectorCopy<Isa>;

  static_assert(copy_block == StepBatch::block_size);
  static constexpr std::ptrdiff_t max_record = 4 * copy_block;

  /// With shorter matches, a step is seldom longer than a block. With longer steps, nearly all are,
  /// as in WAL. Either way the branch is predictable, and so it is in a pattern that needs no
  /// literals.
  [[gnu::always_inline]] static bool suits_pieces(const StepBatch& batch) {
    constexpr std::size_t min_mean_match = 12;
    constexpr std::size_t max_mean_step = 64;
    constexpr std::size_t max_steps_per_literal = 8;
    return batch.output_size - batch.literal_count >= batch.match_count * min_mean_match &&
           batch.output_size < batch.match_count * max_mean_step &&
           batch.literal_count * max_steps_per_literal >= batch.match_count;
  }

  [[gnu::always_inline]] StepReplay(const StepBatch& batch, const Cursor& cursor)
      : step_(batch.columns.data()),
        literal_(batch.literals.data()),
        out_(cursor.out),
        history_(cursor.history),
        safe_end_(cursor.out_end - max_overrun),
        prefetch_ahead_(cursor.prefetch_ahead) {}

  [[gnu::always_inline]] void copy_short_regular_steps() {
    for (;; ++step_) {
      // The mark of an irregular step makes it too long.
      const std::size_t length = static_cast<std::uint16_t>(step_[StepBatch::length]);
      const std::ptrdiff_t source = step_[StepBatch::source];
      if (length > copy_block || !source_is_in_history(source)) [[unlikely]]
        return;
      copy_piece(run_of(step_), source);
      out_ += length;
    }
  }

  [[gnu::always_inline]] void copy_regular_steps_in_pieces() {
    std::ptrdiff_t left = step_[StepBatch::length];
    std::size_t run = run_of(step_);
    for (;;) {
      // A later piece passes both tests if the first did, so the loop never ends inside a step.
      const std::ptrdiff_t source = step_[StepBatch::source];
      if (left < 0 || !source_is_in_history(source)) [[unlikely]]
        return;
      copy_piece(run, source);
      out_ += move_to_next_piece(left, run);
    }
  }

  /// Returns the size of the piece that it leaves. `left` counts the step's bytes from that piece
  /// on.
  [[gnu::always_inline]] std::ptrdiff_t move_to_next_piece(std::ptrdiff_t& left, std::size_t& run) {
    const std::int16_t* const next = step_ + 1;
    const std::ptrdiff_t next_length = next[StepBatch::length];
    const std::size_t next_run = run_of(next);
    constexpr std::ptrdiff_t block = copy_block;
    std::ptrdiff_t size = left;
    run = 0;
#if defined(__x86_64__)
    // Compilers make a branch of the C++ below.
    asm("sub %[block], %[left]\n\t"
        "cmovg %[block], %[size]\n\t"
        "cmovle %[next_length], %[left]\n\t"
        "cmovle %[next], %[step]\n\t"
        "cmovle %[next_run], %[run]"
        : [left] "+&r"(left), [size] "+&r"(size), [step] "+&r"(step_), [run] "+&r"(run)
        : [block] "r"(block), [next] "r"(next), [next_length] "r"(next_length),
          [next_run] "r"(next_run)
        : "cc");
#else
    const bool is_last = left <= block;
    size = is_last ? size : block;
    left = is_last ? next_length : left - block;
    step_ = is_last ? next : step_;
    run = is_last ? next_run : run;
#endif
    return size;
  }

  [[gnu::always_inline]] void copy_piece(std::size_t run, std::ptrdiff_t source) {
    simd::prefetch<1>(out_, prefetch_ahead_);
    Copy::store(out_, Copy::blend(literal_, run, out_ + source));
    literal_ += run;
  }

  /// Returns false, and copies nothing, if its offset is bad.
  [[gnu::always_inline]] bool copy_any_step() {
    const std::size_t run = run_of(step_);
    const std::ptrdiff_t length = step_[StepBatch::length] & ~StepBatch::irregular;
    const std::ptrdiff_t source = step_[StepBatch::source];
    if (source == 0 || (NearStart && source < history_ - (out_ + run))) [[unlikely]]
      return false;
    simd::prefetch<max_record>(out_, prefetch_ahead_);
    const auto offset = static_cast<std::size_t>(-source);
    if (length > safe_end_ - out_) [[unlikely]] {
      copy_step_exactly(out_, literal_, run, offset, static_cast<std::size_t>(length));
    } else if (is_record(run, length, source)) [[unlikely]] {
      copy_record(run, length);
    } else {
      copy_literals(run);
      copy_match<Copy>(out_ + run, offset, static_cast<std::size_t>(length) - run);
    }
    out_ += length;
    literal_ += run;
    ++step_;
    return true;
  }

  [[gnu::always_inline]] static std::size_t run_of(const std::int16_t* step) {
    return static_cast<std::uint16_t>(step[StepBatch::run]);
  }

  /// Whether the step repeats the bytes just before it, but for some at their start.
  [[nodiscard, gnu::always_inline]] bool is_record(std::size_t run, std::ptrdiff_t length,
                                                   std::ptrdiff_t source) const {
    return length == -source && length <= max_record && run <= copy_block &&
           source_is_in_history(source);
  }

  /// The step before was probably a record too. Its stores can be forwarded to these loads only if
  /// both have the same places, and if nothing is stored in between.
  [[gnu::always_inline]] void copy_record(std::size_t run, std::ptrdiff_t length) {
    const std::uint8_t* const from = out_ - length;
    const auto first = Copy::blend(literal_, run, from);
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

// A vector kernel. For each stretch of a stream it picks the loop that suited the stretch before.
#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/cursor.hpp"
#include "decode/item_loop.hpp"
#include "decode/kernels.hpp"
#include "decode/measure.hpp"
#include "decode/parse.hpp"
#include "decode/replay.hpp"

namespace pglz::decode {

// A gear says how a batch is replayed and how the next is parsed. `overrun` is how far a replay may
// write beyond the batch's output.

/// For text, code and barely compressible data: matches are short, and runs may be long.
struct ShortMatches {
  static constexpr bool many_long_tags = false;
  static constexpr std::size_t run_size = 32;
  static constexpr std::size_t match_size = 32;
  static constexpr std::size_t overrun = 32;
};

/// For markup and records, where short and long matches mix.
struct MixedMatches {
  static constexpr bool many_long_tags = true;
  static constexpr std::size_t run_size = 16;
  static constexpr std::size_t match_size = 64;
  static constexpr std::size_t overrun = 64;
};

template <class Isa>
class VectorKernel {
 public:
  static constexpr KernelFunctions functions() { return {decode, ExtentMeter<Isa>::groups, parse}; }

 private:
  using Copy = VectorCopy<Isa>;
  using Parser = BatchParser<Isa>;

  /// Starting on batches doesn't pay with less than this of either input or output.
  static constexpr std::ptrdiff_t min_batch_start = 288;
  /// Once started, they go on while this much is left.
  static constexpr std::ptrdiff_t min_batch_input = 64;
  static constexpr std::ptrdiff_t min_batch_output = 128;
  static_assert(min_batch_input > StepBatch::read_margin &&
                min_batch_output > MixedMatches::overrun);

  static void parse(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                    StepBatch& batch) {
    gather(in, stop, many_long_tags, batch);
    Parser::finish(batch, 0, 0);
  }

  [[gnu::noinline]] static void gather(const std::uint8_t* in, const std::uint8_t* stop,
                                       bool many_long_tags, StepBatch& batch) {
    const auto nothing_else = [] {};
    if (many_long_tags) {
      Parser::template gather<true>(in, stop, batch, nothing_else);
    } else {
      Parser::template gather<false>(in, stop, batch, nothing_else);
    }
  }

  static void decode(Cursor& cursor) {
    if (cursor.in_end - cursor.in >= min_batch_start &&
        cursor.out_end - cursor.out >= min_batch_start) {
      decode_stretches(cursor);
    }
    decode_items<Copy>(cursor, cursor.in_end);
  }

  /// Matches are so long that the time goes into copying them, and branches are few.
  static bool is_repetitive(const Trend& trend) {
    constexpr std::uint64_t ratio = 7;
    return trend.output >= trend.input * ratio;
  }

  /// How much input to take next, if decoding has reached `in` and `out`; 0 near either end.
  static std::size_t stretch_size(const Cursor& cursor, const std::uint8_t* in,
                                  const std::uint8_t* out) {
    if (cursor.in_end - in < min_batch_input || cursor.out_end - out < min_batch_output) return 0;
    std::uint64_t size = static_cast<std::size_t>(cursor.in_end - in) - StepBatch::read_margin;
    if (size > StepBatch::max_input) size = StepBatch::max_input;
    // Parsing more than the output has room for is wasted.
    const std::uint64_t room = static_cast<std::size_t>(cursor.out_end - out);
    const Trend& trend = cursor.trend;
    if (room < size * format::max_expansion && room * trend.input < size * trend.output) {
      size = room * trend.input / trend.output;
    }
    return static_cast<std::size_t>(size);
  }

  [[gnu::noinline]] static void decode_stretches(Cursor& cursor) {
    if (!cursor.control.at_group_start() && !decode_items<Copy>(cursor, cursor.in)) return;
    while (const std::size_t size = stretch_size(cursor, cursor.in, cursor.out)) {
      const std::uint8_t* const in = cursor.in;
      const std::uint8_t* const out = cursor.out;
      if (!is_repetitive(cursor.trend)) {
        if (!decode_batches(cursor, size)) return;
      } else if (decode_items<Copy>(cursor, in + size)) {
        cursor.trend = {static_cast<std::size_t>(cursor.in - in),
                        static_cast<std::size_t>(cursor.out - out), true};
      } else {
        return;
      }
    }
  }

  /// Goes on until the data turns repetitive or an end is near. Returns false if the output is
  /// nearly full, or if the batch that the cursor then stands at has a bad offset.
  static bool decode_batches(Cursor& cursor, std::size_t first_size) {
    StepBatch first;
    StepBatch second;
    StepBatch* current = &first;
    StepBatch* next = &second;
    gather(cursor.in, cursor.in + first_size, cursor.trend.many_long_tags, *current);
    do {
      const bool taken = current->has_many_long_tags()
                             ? take<MixedMatches>(cursor, *current, *next)
                             : take<ShortMatches>(cursor, *current, *next);
      if (!taken) return false;
      StepBatch* const spare = current;
      current = next;
      next = spare;
    } while (current->input_size != 0);
    return true;
  }

  /// Decodes a gathered batch, and gathers the next, which may be empty.
  template <class Widths>
  static bool take(Cursor& cursor, StepBatch& batch, StepBatch& next) {
    Parser::finish(batch, Widths::run_size, Widths::match_size);
    cursor.trend = {batch.input_size, batch.output_size, Widths::many_long_tags};
    const std::size_t room =
        static_cast<std::size_t>(cursor.out_end - cursor.out) - Widths::overrun;
    const bool fits = batch.output_size <= room;
    if (!fits) batch.shorten(room);

    const std::uint8_t* const in = cursor.in + batch.input_size;
    std::uint8_t* const out = cursor.out + batch.output_size;
    const std::uint8_t* const stop =
        fits && !is_repetitive(cursor.trend) ? in + stretch_size(cursor, in, out) : in;
    const bool near_start =
        static_cast<std::size_t>(cursor.out - cursor.history) < format::max_offset;
    if (!(near_start ? replay_and_gather<Widths, true>(cursor, batch, in, stop, next)
                     : replay_and_gather<Widths, false>(cursor, batch, in, stop, next))) {
      return false;
    }
    cursor.in = in;
    cursor.out = out;
    return fits;
  }

  template <class Widths, bool NearStart>
  [[gnu::noinline]] static bool replay_and_gather(const Cursor& cursor, const StepBatch& batch,
                                                  const std::uint8_t* in, const std::uint8_t* stop,
                                                  StepBatch& next) {
    Replay<Copy, Widths, NearStart> replay(batch, cursor);
    next.input_size = 0;
    if (in != stop) Parser::template gather<Widths::many_long_tags>(in, stop, next, replay);
    return replay.finish(batch);
  }
};

}  // namespace pglz::decode

// A vector kernel. It takes a stream a kilobyte at a time, in the way that suited the stretch
// before.
//
// A decoder that goes item by item spends its time on mispredicted branches: literal or tag, short
// or long, and where the group ends. A batch has none of these. It first parses the stretch into
// flat arrays (parse.hpp), and then replays them (replay.hpp). The parse also adds up the output,
// so room is checked once for the batch. At the start of a value, and where matches are very long
// or rare, branches are few beside the copying, and the item loop (item_loop.hpp) does better.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/batch.hpp"
#include "decode/cursor.hpp"
#include "decode/item_loop.hpp"
#include "decode/kernels.hpp"
#include "decode/measure.hpp"
#include "decode/parse.hpp"
#include "decode/replay.hpp"

namespace pglz::decode {

template <class Isa, class Parser = BatchParser<Isa>, class Meter = ExtentMeter<Isa>>
class VectorKernel {
 public:
  static constexpr KernelFunctions functions() {
    return {decode, Meter::groups, Parser::parse, map_sizes};
  }

 private:
  using Copy = VectorCopy<Isa>;

  /// Starting on batches doesn't pay with less than this of either input or output.
  static constexpr std::ptrdiff_t min_batch_start = 288;
  /// Once started, they go on while this much is left.
  static constexpr std::ptrdiff_t min_batch_input = 32;
  static constexpr std::ptrdiff_t min_batch_output = max_overrun;

  /// The item loop is faster for the last groups of a prefix.
  static constexpr std::uint64_t min_guessed_input = 384;
  /// So it is at the start of a value, where nearly all items are literals and matches are near.
  static constexpr std::ptrdiff_t first_items_input = 256;

  static void map_sizes(const std::uint8_t* in, std::uint8_t* sizes) {
    const GroupMap<Isa> map(in, KernelFunctions::map_size);
    std::memcpy(sizes, map.sizes(), KernelFunctions::map_size);
  }

  [[gnu::always_inline]] static std::ptrdiff_t wanted(const Cursor& cursor) {
    return cursor.out_end - cursor.out - cursor.spare;
  }

  static void decode(Cursor& cursor) {
    const std::ptrdiff_t first_input = cursor.out == cursor.history ? first_items_input : 0;
    if (cursor.in_end - cursor.in >= first_input + min_batch_start &&
        wanted(cursor) >= first_input + min_batch_start) {
      decode_stretches(cursor, first_input);
    }
    decode_items<Copy>(cursor, cursor.in_end);
  }

  [[gnu::always_inline]] static bool expands(const Trend& trend, std::uint64_t ratio) {
    return trend.output >= trend.input * ratio;
  }

  /// From this ratio on, the item loop is faster where the data is periodic.
  static constexpr std::uint64_t repetitive_ratio = 7;
  /// From this one on, it is faster anyway.
  static constexpr std::uint64_t very_repetitive_ratio = 20;

  [[gnu::always_inline]] static bool suits_batches(const Trend& trend) {
    // Data that grows by under an eighth is nearly all groups of literals.
    return trend.output * 8 >= trend.input * 9 &&
           !expands(trend, trend.is_periodic ? repetitive_ratio : very_repetitive_ratio);
  }

  /// How much input to take next; 0 near either end.
  static std::size_t stretch_size(const Cursor& cursor) {
    if (cursor.in_end - cursor.in < min_batch_input || wanted(cursor) < min_batch_output) return 0;
    std::uint64_t size = static_cast<std::size_t>(cursor.in_end - cursor.in);
    if (size > StepBatch::max_input)
      size = std::min<std::uint64_t>(size - StepBatch::read_margin, StepBatch::max_input);
    // A batch that goes beyond the wanted output is partly wasted. Later bytes of a value compress
    // better than earlier ones, so aim a quarter short. If this may be the last batch of a whole
    // value, a wrong guess would cost another, so it takes a wide margin.
    const std::uint64_t room = static_cast<std::size_t>(wanted(cursor));
    const Trend& trend = cursor.trend;
    const bool may_end_input = cursor.spare == 0 && cursor.in + size == cursor.in_end;
    if (room < size * format::max_expansion &&
        room * trend.input * (may_end_input ? 2 : 1) < size * trend.output) {
      size = room * trend.input / trend.output * 3 / 4;
      if (size < min_guessed_input) return 0;
    }
    return static_cast<std::size_t>(size);
  }

  [[gnu::noinline]] static void decode_stretches(Cursor& cursor, std::ptrdiff_t first_input) {
    if ((first_input != 0 || !cursor.control.at_group_start()) &&
        !decode_items<Copy>(cursor, cursor.in + first_input)) {
      return;
    }
    Trend& trend = cursor.trend;
    while (const std::size_t size = stretch_size(cursor)) {
      const std::uint8_t* const in = cursor.in;
      const std::uint8_t* const out = cursor.out;
      if (suits_batches(trend)) {
        if (!decode_batch(cursor, size)) return;
      } else if (decode_items<Copy>(cursor, in + size)) {
        trend.input = static_cast<std::size_t>(cursor.in - in);
        trend.output = static_cast<std::size_t>(cursor.out - out);
      } else {
        return;
      }
    }
  }

  /// Returns false if it has come to the end of either buffer. So it does if the batch has a bad
  /// offset, and then the cursor stays where it was.
  static bool decode_batch(Cursor& cursor, std::size_t size) {
    const auto input_left = static_cast<std::size_t>(cursor.in_end - cursor.in);
    const auto room = static_cast<std::size_t>(cursor.out_end - cursor.out);
    StepBatch batch;
    Trend& trend = cursor.trend;
    Parser::parse_before(cursor.in, cursor.in + size, cursor.in_end, trend.long_tags.many(), batch);
    trend.input = batch.input_size;
    trend.output = batch.output_size;
    trend.long_tags.learn(batch.long_tags(), batch.input_size);
    trend.is_periodic =
        size < input_left && expands(trend, repetitive_ratio) && batch.is_periodic();

    // A stream's last group has fewer items, and reads as if the padding were more literals. If it
    // has none, whether its control byte counts as read is for the careful loop to say.
    const std::size_t padding = batch.input_size - std::min(batch.input_size, input_left);
    const bool fits = padding < format::items_per_group &&
                      padding <= batch.run_at(batch.match_count) &&
                      batch.output_size - padding <= room;
    if (!fits) {
      batch.shorten(input_left, room);
    } else if (padding != 0) {
      batch.drop_literals(padding);
    }
    if (room - batch.output_size < StepBatch::block_size) {
      batch.mark_tail(StepBatch::block_size - (room - batch.output_size));
    }

    const bool near_start =
        static_cast<std::size_t>(cursor.out - cursor.history) < format::max_offset;
    if (!(near_start ? StepReplay<Isa, true>::run(batch, cursor)
                     : StepReplay<Isa, false>::run(batch, cursor))) {
      return false;
    }
    cursor.in += batch.input_size;
    cursor.out += batch.output_size;
    if (fits) cursor.control.bits <<= padding;
    return fits;
  }
};

}  // namespace pglz::decode

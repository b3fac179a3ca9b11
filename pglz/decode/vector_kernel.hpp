// A vector kernel: for each stretch of a stream, it picks the loop that suited the stretch before.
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

#ifndef TUNE
#define TUNE(name, value) (value)
#endif

namespace pglz::decode {

template <class Isa>
class VectorKernel {
 public:
  static constexpr KernelFunctions functions() { return {decode, Measure<Isa>::groups, parse}; }

 private:
  using Copy = VectorCopy<Isa>;

  static void parse(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                    Batch& batch) {
    BatchParser<Isa> parser;
    parser.gather(in, stop, many_long_tags, batch);
    parser.finish(batch, 0, 0);
  }

  static void decode(Cursor& cursor) {
    if (cursor.in_end - cursor.in >= TUNE(minin, 96) &&
        cursor.out_end - cursor.out >= TUNE(minout, 192)) {
      decode_stretches(cursor);
    }
    decode_items<Copy>(cursor, cursor.in_end);
  }

  [[gnu::noinline]] static void decode_stretches(Cursor& cursor) {
    if (!cursor.control.at_group_start() && !decode_items<Copy>(cursor, cursor.in)) return;
    Trend& trend = cursor.trend;
    if (trend.input == 0) {
      trend = {static_cast<std::size_t>(cursor.in_end - cursor.in),
               static_cast<std::size_t>(cursor.out_end - cursor.out), false};
      trend.many_long_tags = trend.output / TUNE(first, 4) >= trend.input;
    }
    Batch batch;
    BatchParser<Isa> parser;
    while (cursor.in_end - cursor.in >= TUNE(minin2, 64) &&
           cursor.out_end - cursor.out >= TUNE(minout2, 128)) {
      std::size_t size = static_cast<std::size_t>(cursor.in_end - cursor.in) - Batch::read_margin;
      if (size > Batch::max_input) size = Batch::max_input;
      const std::uint8_t* const in = cursor.in;
      const std::uint8_t* const out = cursor.out;
      if (trend.output / TUNE(direct, 8) >= trend.input) {
        if (!decode_items<Copy>(cursor,
                                in + (size < TUNE(stretch, 256) ? size : TUNE(stretch, 256))))
          return;
        trend.many_long_tags = true;
      } else {
        const auto room = static_cast<std::size_t>(cursor.out_end - cursor.out);
        if (room < 8 * size && room * trend.input < size * trend.output)
          size = room * trend.input / trend.output;
        parser.gather(in, in + size, trend.many_long_tags, batch);
        const std::size_t long_tags = batch.long_tags();
        trend.many_long_tags = long_tags * TUNE(many, 32) > batch.input_size;
        bool done = false;
        if (long_tags * TUNE(w64, 4) > batch.match_count) {
          done = replay<16, 64>(cursor, parser, batch);
        } else if (batch.literal_count > batch.match_count * TUNE(r32, 3)) {
          done = replay<32, 32>(cursor, parser, batch);
        } else if (long_tags * TUNE(w32, 50) > batch.match_count) {
          done = replay<16, 32>(cursor, parser, batch);
        } else {
          done = replay<16, 16>(cursor, parser, batch);
        }
        if (!done) return;
      }
      trend.input = static_cast<std::size_t>(cursor.in - in);
      trend.output = static_cast<std::size_t>(cursor.out - out);
    }
  }

  template <std::size_t RunSize, std::size_t MatchSize>
  [[gnu::always_inline]] static bool replay(Cursor& cursor, BatchParser<Isa>& parser,
                                            Batch& batch) {
    using Near = Replay<Copy, RunSize, MatchSize, true>;
    using Far = Replay<Copy, RunSize, MatchSize, false>;
    parser.finish(batch, RunSize, MatchSize);
    const std::size_t room = static_cast<std::size_t>(cursor.out_end - cursor.out) - Far::overrun;
    const bool fits = batch.output_size <= room;
    if (!fits) shorten(batch, room);
    const bool near_start =
        static_cast<std::size_t>(cursor.out - cursor.history) < format::max_offset;
    if (!(near_start ? Near::run(batch, cursor.history, cursor.out)
                     : Far::run(batch, cursor.history, cursor.out))) {
      return false;
    }
    cursor.in += batch.input_size;
    cursor.out += batch.output_size;
    return batch.input_size != 0;
  }

  /// Drops groups from the end of the batch until its output is at most `room`.
  [[gnu::noinline]] static void shorten(Batch& batch, std::size_t room) {
    std::size_t step = batch.match_count;
    std::size_t run = batch.run_at(step);
    std::size_t items = step + batch.literal_count;
    std::size_t output_size = batch.output_size;
    std::size_t tag_bytes = 0;
    // Literals may be dropped up to the first group start that leaves little enough.
    for (;;) {
      const std::size_t excess = output_size > room ? output_size - room : 0;
      const std::size_t dropped = excess + (items - excess) % format::items_per_group;
      if (dropped <= run) {
        run -= dropped;
        items -= dropped;
        output_size -= dropped;
        break;
      }
      const std::size_t length = batch.length_at(--step);
      items -= run + 1;
      output_size -= run + length;
      tag_bytes += length >= format::min_long_match ? 2 : 1;
      run = batch.run_at(step);
    }
    const std::size_t dropped_items = batch.match_count + batch.literal_count - items;
    batch.input_size -= dropped_items + dropped_items / format::items_per_group + tag_bytes;
    batch.output_size = output_size;
    batch.match_count = step;
    batch.literal_count = items - step;
    batch.run[step] = static_cast<std::int16_t>(run);
    batch.length[step] = Batch::irregular;
  }
};

}  // namespace pglz::decode

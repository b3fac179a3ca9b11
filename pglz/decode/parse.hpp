// Fills a StepBatch with vector instructions, in two passes.
//
// The first pass *gathers*: it walks the groups, and appends their literals to one array and their
// tags to others. Each append stores a whole vector and then moves on by the true count, so it
// needs no branch. Every tag is stored with its *item number*, the count of items before it.
//
// The second pass *finishes*: it turns a vector of tags at a time into steps. The literals before a
// match are the difference of two item numbers, less one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <xsimd/xsimd.hpp>

#include "decode/batch.hpp"
#include "decode/groups.hpp"
#include "format/format.hpp"
#include "simd/sum.hpp"

namespace pglz::decode {

/// Between the passes a step's columns hold other things: `source` has the first two bytes of the
/// tag, `length` its third, and `run` its item number.
template <class Isa>
class BatchParser {
 public:
  /// Takes the groups that start in [in, stop); see GroupWalk for the bounds.
  static void parse(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                    StepBatch& batch) {
    if (many_long_tags && GroupWalk<Isa>::can_map(in, stop)) {
      gather_packed(in, stop, batch);
      // Item numbers of one byte fall short where there are 256 literals in a row.
      if (finish(batch, UINT8_MAX)) return;
    }
    gather_columns(in, stop, batch);
    finish(batch, INT16_MAX);
  }

  /// The same, where the input may `end` within the margin. It then parses a copy, padded with
  /// zeros.
  [[gnu::always_inline]] static void parse_before(const std::uint8_t* in, const std::uint8_t* stop,
                                                  const std::uint8_t* end, bool many_long_tags,
                                                  StepBatch& batch) {
    const auto size = static_cast<std::size_t>(stop - in);
    const auto input_left = static_cast<std::size_t>(end - in);
    std::array<std::uint8_t, StepBatch::max_input + 2 * StepBatch::read_margin> padded;
    if (input_left < size + StepBatch::read_margin) {
      std::memcpy(padded.data(), in, input_left);
      std::memset(&padded[input_left], 0, StepBatch::read_margin);
      in = padded.data();
    }
    parse(in, in + size, many_long_tags, batch);
  }

 private:
  using Bytes = typename Isa::Bytes;
  using Words = typename Isa::Words;
  using WideWords = typename Isa::WideWords;

  /// The second pass. Only the bits of an item number that are in `number_mask` count. Returns
  /// whether those were enough.
  [[gnu::noinline]] static bool finish(StepBatch& batch, std::int16_t number_mask) {
    // The last step, and those that fill up its vector, get a tag of zeros.
    std::int16_t* const first = batch.columns.data();
    const std::size_t steps = (batch.match_count / WideWords::size + 1) * WideWords::size;
    const auto items = static_cast<std::int16_t>(batch.match_count + batch.literal_count);
    WideWords(0).store_unaligned(first + batch.match_count + StepBatch::source);
    (WideWords(items) + WideWords::load_unaligned(lane_numbers.data()))
        .store_unaligned(first + batch.match_count + StepBatch::run);
    first[StepBatch::run - 1] = -1;
    // Wide copies carry these bytes into the output, so they must not be old stack contents.
    std::memset(&batch.literals[batch.literal_count], 0, StepBatch::block_size);

    WideWords length_sums(0);
    WideWords run_sums(0);
    auto number_before = WideWords::load_unaligned(first + StepBatch::run - 1);
    for (std::int16_t* step = first; step != first + steps; step += WideWords::size) {
      const auto tag = WideWords::load_aligned(step + StepBatch::source);
      const WideWords nibble = tag & WideWords(format::length_nibble);
      const WideWords is_long = (WideWords(format::length_nibble - 1) - nibble) >> 15;
      const WideWords offset = ((tag << 4) & WideWords(0xf00)) | ((tag >> 8) & WideWords(0xff));
      const WideWords run = (WideWords::load_aligned(step + StepBatch::run) + ~number_before) &
                            WideWords(number_mask);
      const WideWords length = run + nibble + WideWords(format::min_match) +
                               (WideWords::load_aligned(step + StepBatch::length) & is_long);
      const WideWords negative_if_irregular =
          (offset - length) | (WideWords(StepBatch::block_size) - run);

      // The runs are about to replace the item numbers.
      number_before = WideWords::load_unaligned(step + WideWords::size + StepBatch::run - 1);
      run.store_aligned(step + StepBatch::run);
      (length | (negative_if_irregular & WideWords(StepBatch::irregular)))
          .store_aligned(step + StepBatch::length);
      (WideWords(0) - offset).store_aligned(step + StepBatch::source);
      length_sums += length;
      run_sums += run;
    }
    batch.output_size = simd::sum_of(length_sums) - (steps - batch.match_count) * format::min_match;
    return simd::sum_of(run_sums) == batch.literal_count;
  }

  /// The first pass where long tags are rare. It is right for any stream.
  [[gnu::noinline]] static void gather_columns(const std::uint8_t* in, const std::uint8_t* stop,
                                               StepBatch& batch) {
    ColumnSink sink{batch.columns.data(), batch.literals.data()};
    batch.input_size = static_cast<std::size_t>(GroupWalk<Isa>::by_betting(in, stop, sink) - in);
    batch.match_count = static_cast<std::size_t>(sink.step - batch.columns.data());
    batch.literal_count = static_cast<std::size_t>(sink.literal - batch.literals.data());
  }

  static_assert(StepBatch::step_room / WideWords::size * format::max_match +
                        StepBatch::literal_room <=
                    INT16_MAX,
                "a lane must hold the sum of its lengths");

  static constexpr std::array<std::int16_t, 16> lane_numbers = {0, 1, 2,  3,  4,  5,  6,  7,
                                                                8, 9, 10, 11, 12, 13, 14, 15};

  struct ColumnSink {
    std::int16_t* step;
    std::uint8_t* literal;
    Words item_count = Words(0);

    [[gnu::always_inline]] void add_group(Bytes items, const ItemLayout& layout, Words tags,
                                          std::size_t tag_count) {
      tags.store_unaligned(step + StepBatch::source);
      (item_count + Words::load_aligned(layout.tag_item.data()))
          .store_unaligned(step + StepBatch::run);
      Isa::store_low(literal, GroupWalk<Isa>::pick(items, layout.literal_order));
      literal += layout.literal_count;
      step += tag_count;
      item_count += Words(format::items_per_group);
    }

    [[gnu::always_inline]] void add_third_byte(std::size_t tag, std::uint8_t byte) const {
      step[StepBatch::length + tag] = byte;
    }
  };

  /// Keeps a tag's bytes and its item number together, so that half a group takes one shuffle and
  /// two stores.
  struct PackedSink {
    /// The last four bytes of a shuffle's input are for the item numbers.
    alignas(16) static constexpr std::array<std::uint8_t, 16> stream_bytes = {
        255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    alignas(16) static constexpr std::array<std::uint8_t, 16> first_numbers = {
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3};
    alignas(16) static constexpr std::array<std::uint8_t, 16> next_half = {0, 0, 0, 0, 0, 0, 0, 0,
                                                                           0, 0, 0, 0, 4, 4, 4, 4};

    std::uint8_t* tags;
    std::uint8_t* literal;
    std::size_t tag_count = 0;
    Bytes numbers = Bytes::load_aligned(first_numbers.data());

    [[gnu::always_inline]] void add_half(Bytes items, std::size_t shape) {
      const PackedLayout& layout = packed_layouts[shape];
      const std::size_t count = layout.tag_count;
      const Bytes packed =
          Isa::shuffle((items & Bytes::load_aligned(stream_bytes.data())) | numbers,
                       Bytes::load_aligned(layout.order.data()));
      packed.store_unaligned(tags + tag_count * PackedLayout::tag_size);
      Isa::store_last_quarter(literal, packed);
      tag_count += count;
      literal += items_per_half - count;
      numbers += Bytes::load_aligned(next_half.data());
    }
  };

  /// The first pass where long tags are common. Its item numbers have one byte.
  [[gnu::noinline]] static void gather_packed(const std::uint8_t* in, const std::uint8_t* stop,
                                              StepBatch& batch) {
    alignas(StepBatch::vector_size)
        std::array<std::uint8_t, StepBatch::step_room * PackedLayout::tag_size>
            tags;
    PackedSink sink{tags.data(), batch.literals.data()};
    batch.input_size = static_cast<std::size_t>(GroupWalk<Isa>::by_map(in, stop, sink) - in);
    batch.match_count = sink.tag_count;
    batch.literal_count = static_cast<std::size_t>(sink.literal - batch.literals.data());

    for (std::size_t step = 0; step < sink.tag_count; step += WideWords::size) {
      WideWords first_two_bytes;
      WideWords third_and_number;
      Isa::deal_words(&tags[step * PackedLayout::tag_size], first_two_bytes, third_and_number);
      first_two_bytes.store_aligned(&batch.columns[StepBatch::source + step]);
      (third_and_number & WideWords(0xff)).store_aligned(&batch.columns[StepBatch::length + step]);
      (third_and_number >> 8).store_aligned(&batch.columns[StepBatch::run + step]);
    }
  }
};

}  // namespace pglz::decode

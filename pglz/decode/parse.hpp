// Fills a StepBatch with vector instructions.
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

/// Works in two passes. Between them a step's columns hold other things: `source` has the first two
/// bytes of the tag, `length` its third, and `run` the number of items before it.
template <class Isa>
class BatchParser {
 public:
  /// The first pass, over the groups that start in [in, stop); see GroupWalk for the bounds.
  /// Finding each group has to wait for the one before, which leaves the CPU half idle. So
  /// `other_work` is called after each group, or half group.
  template <bool ManyLongTags, class Work>
  [[gnu::always_inline]] static void gather(const std::uint8_t* in, const std::uint8_t* stop,
                                            StepBatch& batch, Work& other_work) {
    Sink<ManyLongTags, Work> sink{other_work, batch.columns.data(), batch.literals.data()};
    const std::uint8_t* const end = GroupWalk<Isa>::template walk<ManyLongTags>(in, stop, sink);
    batch.match_count = static_cast<std::size_t>(sink.step - batch.columns.data());
    batch.literal_count = static_cast<std::size_t>(sink.literal - batch.literals.data());
    batch.input_size = static_cast<std::size_t>(end - in);

    // The last step, and those that fill up its vector, get a tag of zeros.
    const auto items = static_cast<std::int16_t>(batch.match_count + batch.literal_count);
    WideWords(0).store_unaligned(sink.step + StepBatch::source);
    WideWords(items).store_unaligned(sink.step + StepBatch::run);
    // Wide copies carry these bytes into the output, so they must not be old stack contents.
    std::memset(sink.literal, 0, StepBatch::vector_size);
  }

  /// The second pass. A step is regular if its run and its match are at most this long, and the
  /// match doesn't overlap itself. So offset 0, and with it the last step, is always irregular.
  [[gnu::noinline]] static void finish(StepBatch& batch, std::int16_t max_run,
                                       std::int16_t max_length) {
    const std::size_t steps = (batch.match_count / WideWords::size + 1) * WideWords::size;
    std::int16_t* const first = batch.columns.data();
    WideWords length_sums(0);
    // Backwards, because a run needs the item number of the step before it.
    first[StepBatch::run - 1] = -1;
    for (std::int16_t* step = first + steps; step != first;) {
      step -= WideWords::size;
      const auto tag = WideWords::load_aligned(step + StepBatch::source);
      const WideWords nibble = tag & WideWords(format::length_nibble);
      const WideWords is_long = (WideWords(format::length_nibble - 1) - nibble) >> 15;
      const WideWords length = nibble + WideWords(format::min_match) +
                               (WideWords::load_aligned(step + StepBatch::length) & is_long);
      const WideWords offset = ((tag << 4) & WideWords(0xf00)) | ((tag >> 8) & WideWords(0xff));
      const WideWords run = WideWords::load_aligned(step + StepBatch::run) -
                            WideWords::load_unaligned(step + StepBatch::run - 1) - WideWords(1);
      const WideWords negative_if_irregular =
          (xsimd::min(offset, WideWords(max_length)) - length) | (WideWords(max_run) - run);

      run.store_aligned(step + StepBatch::run);
      (length | (negative_if_irregular & WideWords(StepBatch::irregular)))
          .store_aligned(step + StepBatch::length);
      (WideWords(0) - offset).store_aligned(step + StepBatch::source);
      length_sums += length;
    }
    const std::size_t filler = (steps - batch.match_count) * format::min_match;
    batch.output_size = batch.literal_count + simd::sum_of(length_sums) - filler;
  }

 private:
  using Bytes = typename Isa::Bytes;
  using Words = typename Isa::Words;
  using WideWords = typename Isa::WideWords;

  static_assert(StepBatch::step_room / WideWords::size * format::max_match <= INT16_MAX,
                "a lane must hold the sum of its lengths");

  template <bool WorkAfterHalves, class Work>
  struct Sink {
    Work& other_work;
    std::int16_t* step;
    std::uint8_t* literal;
    Words item_count = Words(0);

    [[gnu::always_inline]] void add_group(Bytes items, const ItemLayout& layout, Words tags,
                                          std::size_t tag_count) {
      tags.store_unaligned(step + StepBatch::source);
      item_numbers(layout).store_unaligned(step + StepBatch::run);
      add_literals(items, layout);
      step += tag_count;
      item_count += Words(format::items_per_group);
      other_work();
    }

    [[gnu::always_inline]] void add_half(Bytes items, const ItemLayout& layout) {
      const Words tags = GroupWalk<Isa>::pick(items, layout.tag_order);
      Isa::store_low(step + StepBatch::source, tags);
      Isa::store_high(step + StepBatch::length, tags);
      Isa::store_low(step + StepBatch::run, item_numbers(layout));
      add_literals(items, layout);
      step += layout.tag_count;
      item_count += Words(items_per_half);
      if constexpr (WorkAfterHalves) other_work();
    }

    [[gnu::always_inline]] void add_literals(Bytes items, const ItemLayout& layout) {
      Isa::store_low(literal, GroupWalk<Isa>::pick(items, layout.literal_order));
      literal += layout.literal_count;
    }

    [[nodiscard, gnu::always_inline]] Words item_numbers(const ItemLayout& layout) const {
      return item_count + Words::load_aligned(layout.tag_item.data());
    }
  };
};

}  // namespace pglz::decode

// Fills a Batch with vector instructions.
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

/// Works in two passes. Between them, the batch's `source` holds the first two bytes of each tag,
/// and its `length` the third.
template <class Isa>
class BatchParser {
 public:
  BatchParser() { item_numbers()[-1] = -1; }

  /// The first pass, over the groups that start in [in, stop). See GroupWalk for the bounds.
  [[gnu::noinline]] void gather(const std::uint8_t* in, const std::uint8_t* stop,
                                bool many_long_tags, Batch& batch) {
    Sink sink{batch, item_numbers(), batch.literals.data()};
    const std::uint8_t* const end = many_long_tags ? GroupWalk<Isa>::many_long_tags(in, stop, sink)
                                                   : GroupWalk<Isa>::few_long_tags(in, stop, sink);
    const std::size_t matches = sink.match_count;
    const auto literals = static_cast<std::size_t>(sink.literal - batch.literals.data());
    const std::size_t items = matches + literals;
    batch.match_count = matches;
    batch.literal_count = literals;
    batch.input_size = static_cast<std::size_t>(end - in);

    // The last step, and those that fill up its vector, get a tag of zeros.
    WideWords(0).store_unaligned(&batch.source[matches]);
    WideWords(static_cast<std::int16_t>(items)).store_unaligned(item_numbers() + matches);
    // Wide copies carry these bytes into the output, so they must not be old stack contents.
    std::memset(sink.literal, 0, Batch::vector_size);
  }

  /// The second pass. A step is regular if its run and its match are at most this long, and the
  /// match doesn't overlap itself. So offset 0, and with it the last step, is always irregular.
  [[gnu::noinline]] void finish(Batch& batch, std::int16_t max_run, std::int16_t max_length) {
    const std::size_t matches = batch.match_count;
    const std::size_t steps = (matches / WideWords::size + 1) * WideWords::size;
    const WideWords nibble_mask(format::length_nibble);
    WideWords length_sums(0);
    for (std::size_t at = 0; at < steps; at += WideWords::size) {
      const auto tag = WideWords::load_aligned(&batch.source[at]);
      const WideWords nibble = tag & nibble_mask;
      const WideWords is_long = (WideWords(format::length_nibble - 1) - nibble) >> 15;
      const WideWords length = nibble + WideWords(format::min_match) +
                               (WideWords::load_aligned(&batch.length[at]) & is_long);
      const WideWords offset = ((tag << 4) & WideWords(0xf00)) | ((tag >> 8) & WideWords(0xff));
      const WideWords run = WideWords::load_aligned(item_numbers() + at) -
                            WideWords::load_unaligned(item_numbers() + at - 1) - WideWords(1);
      const WideWords negative_if_irregular =
          (xsimd::min(offset, WideWords(max_length)) - length) | (WideWords(max_run) - run);

      run.store_aligned(&batch.run[at]);
      (length | (negative_if_irregular & WideWords(Batch::irregular)))
          .store_aligned(&batch.length[at]);
      (WideWords(0) - offset).store_aligned(&batch.source[at]);
      length_sums += length;
    }
    batch.output_size =
        batch.literal_count + simd::sum_of(length_sums) - (steps - matches) * format::min_match;
  }

 private:
  using Bytes = typename Isa::Bytes;
  using Words = typename Isa::Words;
  using WideWords = typename Isa::WideWords;

  static_assert(Batch::step_room / WideWords::size * format::max_match <= INT16_MAX,
                "a lane must hold the sum of its lengths");

  struct Sink {
    Batch& batch;
    std::int16_t* item_numbers;
    std::uint8_t* literal;
    std::size_t match_count = 0;
    Words item_count = Words(0);

    [[gnu::always_inline]] void add_group(Bytes items, const ItemLayout& layout, Words tags,
                                          std::size_t tag_count) {
      tags.store_unaligned(&batch.source[match_count]);
      numbers_of(layout).store_unaligned(item_numbers + match_count);
      add_literals(items, layout);
      match_count += tag_count;
      item_count += Words(format::items_per_group);
    }

    [[gnu::always_inline]] void add_half(Bytes items, const ItemLayout& layout) {
      const Words tags = gather_words(items, layout.tag_order);
      Isa::store_low(&batch.source[match_count], tags);
      Isa::store_high(&batch.length[match_count], tags);
      Isa::store_low(item_numbers + match_count, numbers_of(layout));
      add_literals(items, layout);
      match_count += layout.tag_count;
      item_count += Words(items_per_half);
    }

    [[gnu::always_inline]] void add_literals(Bytes items, const ItemLayout& layout) {
      Isa::store_low(literal, gather_words(items, layout.literal_order));
      literal += layout.literal_count;
    }

    [[nodiscard, gnu::always_inline]] Words numbers_of(const ItemLayout& layout) const {
      return item_count + Words::load_aligned(layout.tag_item.data());
    }

    [[gnu::always_inline]] static Words gather_words(Bytes items,
                                                     const std::array<std::uint8_t, 16>& order) {
      return Isa::as_words(Isa::shuffle(items, Bytes::load_aligned(order.data())));
    }
  };

  /// For each match, how many items come before it. The entry before the first is -1.
  [[gnu::always_inline]] std::int16_t* item_numbers() { return &numbers_[WideWords::size]; }

  alignas(Batch::vector_size) std::array<std::int16_t, WideWords::size + Batch::step_room> numbers_;
};

}  // namespace pglz::decode

// Adds up the output of whole groups with vector instructions, copying nothing.
//
// Every item gives one byte, and a tag two more than that, plus its length nibble and any third
// byte. So it is enough to count items and tags, and to keep running sums of those two fields in
// the lanes of a vector. The lanes are added together once, at the end.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/groups.hpp"
#include "format/format.hpp"
#include "simd/sum.hpp"

namespace pglz::decode {

template <class Isa>
class ExtentMeter {
 public:
  /// Measures the groups that start in [in, stop). See GroupWalk for the bounds.
  static Extent groups(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags) {
    ExtentMeter sink;
    const std::uint8_t* const end = many_long_tags && GroupWalk<Isa>::can_map(in, stop)
                                        ? GroupWalk<Isa>::by_map(in, stop, sink)
                                        : GroupWalk<Isa>::by_betting(in, stop, sink);
    const auto input_size = static_cast<std::size_t>(end - in);
    const std::size_t items = sink.item_count_;
    const std::size_t tags = sink.tag_count_;
    return {.input_size = input_size,
            .output_size = items + tags * (format::min_match - 1) + simd::sum_of(sink.lengths_) +
                           sink.third_bytes_,
            .literals = items - tags,
            .long_tags = count_long_tags(input_size, items, tags),
            // A word that holds no tag reads as offset 0 too, and there is one for each literal.
            .damaged = simd::sum_of(sink.zero_offsets_) != items - tags};
  }

  [[gnu::always_inline]] void add_group(typename Isa::Bytes /*items*/, const ItemLayout& /*layout*/,
                                        typename Isa::Words tags, std::size_t tag_count) {
    const Words nibbles = tags & Words(format::length_nibble);
    lengths_ += nibbles;
    zero_offsets_ -= Isa::equal_words(tags, nibbles);
    tag_count_ += tag_count;
    item_count_ += format::items_per_group;
  }

  [[gnu::always_inline]] void add_third_byte(std::size_t /*tag*/, std::uint8_t byte) {
    third_bytes_ += byte;
  }

  [[gnu::always_inline]] void add_half(typename Isa::Bytes items, std::size_t shape) {
    const Words words = GroupWalk<Isa>::pick(items, half_tag_orders[shape]);
    const Words lengths = words & Words::load_unaligned(length_bits.data());
    lengths_ += lengths;
    zero_offsets_ -= Isa::equal_words(words, lengths | Words::load_unaligned(not_tags.data()));
    tag_count_ += packed_layouts[shape].tag_count;
    item_count_ += items_per_half;
  }

 private:
  using Words = typename Isa::Words;

  static_assert((StepBatch::max_input / format::min_group_size + 1) * 2 * (UINT8_MAX) <= UINT16_MAX,
                "a lane must hold the sum of its lengths");

  // The words of a half group are four tags, then four third bytes.
  static constexpr std::array<std::int16_t, 8> length_bits = {0xf,  0xf,  0xf,  0xf,
                                                              0xff, 0xff, 0xff, 0xff};
  static constexpr std::array<std::int16_t, 8> not_tags = {0, 0, 0, 0, -1, -1, -1, -1};

  Words lengths_ = Words(0);
  Words zero_offsets_ = Words(0);
  std::size_t third_bytes_ = 0;
  std::size_t tag_count_ = 0;
  std::size_t item_count_ = 0;
};

}  // namespace pglz::decode

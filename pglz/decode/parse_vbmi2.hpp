// Fills a StepBatch, or measures a stretch, from the items that Vbmi2GroupWalk finds.
//
// Both have the passes of parse.hpp and measure.hpp, but need no tables: the control bits are a
// mask that packs the tags to one side, and whose inverse packs the literals to the other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/groups_vbmi2.hpp"
#include "decode/measure.hpp"
#include "format/format.hpp"
#include "simd/avx512.hpp"

namespace pglz::decode {

template <class Isa>
class Vbmi2Parser {
 public:
  /// See BatchParser::parse().
  static void parse(const std::uint8_t* in, const std::uint8_t* stop, bool /*many_long_tags*/,
                    StepBatch& batch) {
    parse_before(in, stop, stop + StepBatch::read_margin, false, batch);
  }

  /// See BatchParser::parse_before().
  static void parse_before(const std::uint8_t* in, const std::uint8_t* stop,
                           const std::uint8_t* end, bool /*many_long_tags*/, StepBatch& batch) {
    TagColumns tags;
    gather(Walk(in, stop, end), tags, batch);
    finish(tags, batch);
  }

 private:
  using V = simd::Avx512<Isa>;
  using Walk = Vbmi2GroupWalk<Isa>;

  static_assert(StepBatch::step_room >= StepBatch::max_steps + V::words_per_vector);
  static_assert(StepBatch::literal_room >= StepBatch::max_literals + V::width);

  struct TagColumns {
    static constexpr std::size_t room = StepBatch::max_steps + V::width;
    alignas(V::width) std::array<std::uint8_t, room> first_bytes;
    alignas(V::width) std::array<std::uint8_t, room> second_bytes;
    alignas(V::width) std::array<std::uint8_t, room> third_bytes;
    /// Starts one vector before the first tag.
    alignas(V::width) std::array<std::int16_t, V::words_per_vector + room> item_numbers;
  };

  struct Sink {
    TagColumns& tags;
    std::uint8_t* literals;
    std::size_t tag_count = 0;
    std::size_t literal_count = 0;
    __m512i numbers = V::table([](unsigned lane) { return lane % 2 == 0 ? lane / 2 : 0; });

    [[gnu::always_inline]] void add(const typename Walk::Items& items) {
      const __m512i first_bytes = items.pick(items.places);
      const __m512i tag_places = V::pack_bytes(items.tags, items.places);
      _mm512_storeu_si512(literals + literal_count, V::pack_bytes(~items.tags, first_bytes));
      _mm512_storeu_si512(&tags.first_bytes[tag_count], V::pack_bytes(items.tags, first_bytes));
      _mm512_storeu_si512(&tags.second_bytes[tag_count], items.pick(tag_places, 1));
      _mm512_storeu_si512(&tags.third_bytes[tag_count], items.pick(tag_places, 2));
      add_numbers(static_cast<std::uint32_t>(items.tags));
      add_numbers(static_cast<std::uint32_t>(items.tags >> V::words_per_vector));
      literal_count += static_cast<std::size_t>(__builtin_popcountll(items.present & ~items.tags));
    }

    [[gnu::always_inline]] void add_numbers(std::uint32_t chosen) {
      _mm512_storeu_si512(&tags.item_numbers[V::words_per_vector + tag_count],
                          V::pack_words(chosen, numbers));
      numbers = _mm512_add_epi16(numbers, V::each_word(V::words_per_vector));
      tag_count += static_cast<std::size_t>(__builtin_popcount(chosen));
    }
  };

  [[gnu::noinline]] static void gather(const Walk& walk, TagColumns& tags, StepBatch& batch) {
    Sink sink{tags, batch.literals.data()};
    batch.input_size = walk.feed(sink);
    batch.match_count = sink.tag_count;
    batch.literal_count = sink.literal_count;
  }

  [[gnu::noinline]] static void finish(TagColumns& tags, StepBatch& batch) {
    const std::size_t count = batch.match_count;
    std::int16_t* const numbers = &tags.item_numbers[V::words_per_vector];
    numbers[-1] = -1;
    numbers[count] = static_cast<std::int16_t>(count + batch.literal_count);
    // Wide copies carry these bytes into the output, so they must not be old stack contents.
    _mm512_storeu_si512(&batch.literals[batch.literal_count], _mm512_setzero_si512());

    const __m512i long_nibble = V::each_word(format::length_nibble);
    __m512i match_sums = _mm512_setzero_si512();
    for (std::size_t step = 0; step <= count; step += V::words_per_vector) {
      // The last step, and those that fill up its vector, get a tag of zeros.
      const auto is_tag = static_cast<std::uint32_t>(V::first_lanes(count - step));
      const __m512i first = V::load_as_words(is_tag, &tags.first_bytes[step]);
      const __m512i offset = V::merge_bits(V::each_word(0xf00), _mm512_slli_epi16(first, 4),
                                           V::load_as_words(is_tag, &tags.second_bytes[step]));
      const __m512i nibble = _mm512_and_si512(first, long_nibble);
      const __m512i match = _mm512_add_epi16(
          _mm512_add_epi16(nibble, V::each_word(format::min_match)),
          V::load_as_words(_mm512_cmpeq_epi16_mask(nibble, long_nibble), &tags.third_bytes[step]));
      const __m512i run =
          _mm512_sub_epi16(_mm512_sub_epi16(_mm512_loadu_si512(numbers + step), V::each_word(1)),
                           _mm512_loadu_si512(numbers + step - 1));
      const __m512i length = _mm512_add_epi16(match, run);
      const __m512i negative_if_irregular =
          _mm512_or_si512(_mm512_sub_epi16(offset, length),
                          _mm512_sub_epi16(V::each_word(StepBatch::block_size), run));

      std::int16_t* const columns = &batch.columns[step];
      _mm512_storeu_si512(columns + StepBatch::run, run);
      _mm512_storeu_si512(
          columns + StepBatch::length,
          V::merge_bits(V::each_word(StepBatch::irregular), negative_if_irregular, length));
      _mm512_storeu_si512(columns + StepBatch::source, _mm512_sub_epi16(V::each_word(0), offset));
      match_sums = _mm512_mask_add_epi16(match_sums, is_tag, match_sums, match);
    }
    batch.output_size = batch.literal_count + V::template sum_of<std::uint32_t>(
                                                  _mm512_madd_epi16(match_sums, V::each_word(1)));
  }
};

template <class Isa>
class Vbmi2Meter {
 public:
  /// See ExtentMeter::groups().
  static Extent groups(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags) {
    // With nothing to pack, betting against long tags is still cheaper where they are rare.
    if (!many_long_tags) return ExtentMeter<Isa>::groups(in, stop, false);
    Vbmi2Meter sink;
    const std::size_t input_size = Walk(in, stop, stop + StepBatch::read_margin).feed(sink);
    const std::size_t items = sink.item_count_;
    const std::size_t tags = sink.tag_count_;
    return {.input_size = input_size,
            .output_size = items + tags * (format::min_match - 1) +
                           V::template sum_of<std::uint64_t>(sink.lengths_),
            .literals = items - tags,
            .long_tags = count_long_tags(input_size, items, tags),
            .damaged = sink.zero_offsets_ != 0};
  }

  [[gnu::always_inline]] void add(const typename Vbmi2GroupWalk<Isa>::Items& items) {
    const __m512i first = items.pick(items.places);
    const __m512i nibbles = _mm512_and_si512(first, V::each_byte(format::length_nibble));
    lengths_ = V::add_bytes_to(lengths_, _mm512_maskz_mov_epi8(items.tags, nibbles));
    lengths_ = V::add_bytes_to(lengths_,
                               _mm512_maskz_mov_epi8(items.long_tags, items.pick(items.places, 2)));
    // With offset 0, a tag's first two bytes have no bits but those of the nibble.
    const __m512i offset_bits =
        _mm512_or_si512(_mm512_xor_si512(first, nibbles), items.pick(items.places, 1));
    zero_offsets_ |= items.tags & _mm512_cmpeq_epi8_mask(offset_bits, _mm512_setzero_si512());
    tag_count_ += static_cast<std::size_t>(__builtin_popcountll(items.tags));
    item_count_ += static_cast<std::size_t>(__builtin_popcountll(items.present));
  }

 private:
  using V = simd::Avx512<Isa>;
  using Walk = Vbmi2GroupWalk<Isa>;

  __m512i lengths_ = _mm512_setzero_si512();
  std::uint64_t zero_offsets_ = 0;
  std::size_t tag_count_ = 0;
  std::size_t item_count_ = 0;
};

}  // namespace pglz::decode

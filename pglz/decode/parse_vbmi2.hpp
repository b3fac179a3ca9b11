// Fills a StepBatch with AVX-512 VBMI2, 64 items at a time, with no table and no branch on a tag.
//
// VBMI can pick any 64 of 64 bytes, or of 128, in one instruction, and VBMI2 can pack the bytes
// that a mask chooses. That replaces both of the first pass's tables (see parse.hpp):
//
// 1. Every byte is taken for a control byte, and 64 lanes walk their eight items at once: each
//    looks up the size of the tag that it stands at, if its control bit says that it is one. That
//    gives the size of the group at every position, and which of its tags are long.
// 2. The true groups are followed with one load each, eight at a time. Their control bytes make a
//    mask of 64 items. Running sums of the items' sizes give their places, from which the bytes
//    are picked. The mask packs the tags to one side, and its inverse the literals to the other.
//
// Where long tags are rare, betting against them is cheaper still, so that way is kept.
//
// The file that includes this one provides the intrinsics: the CPU's, or in tests an emulation.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/batch.hpp"
#include "decode/parse.hpp"
#include "format/format.hpp"

namespace pglz::decode {

template <class Isa>
class Vbmi2Parser {
 public:
  /// See BatchParser::parse().
  static void parse(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                    StepBatch& batch) {
    if (many_long_tags) {
      Vbmi2Parser parser;
      parser.gather(in, static_cast<std::size_t>(stop - in), batch);
    } else {
      BatchParser<Isa>::gather_columns(in, stop, batch);
    }
    BatchParser<Isa>::finish(batch, INT16_MAX);
  }

 private:
  static constexpr std::size_t width = 64;
  static constexpr std::size_t words_per_vector = width / 2;
  static constexpr std::size_t groups_per_vector = width / format::items_per_group;
  /// A vector settles the positions whose groups lie wholly within it.
  static constexpr std::size_t settled_per_vector = width - (format::max_group_size - 1);
  /// How far pick() reaches.
  static constexpr std::size_t pick_size = 4 * width;
  static_assert(groups_per_vector * format::max_group_size <= pick_size);
  static_assert(StepBatch::step_room >= StepBatch::max_steps + words_per_vector);
  static_assert(StepBatch::literal_room >= StepBatch::max_literals + width);

  /// Up to eight groups in a row. Each field has a byte for each group, the first lowest.
  struct Groups {
    std::uint64_t starts = 0;
    std::uint64_t controls = 0;
    /// A bit for each item, the first highest: whether it is a literal or a long tag.
    std::uint64_t odd_sizes = 0;
    std::size_t count = 0;
  };

  template <class Entry>
  [[gnu::always_inline]] static __m512i table(Entry /*entry*/) {
    alignas(width) static constexpr auto entries = [] {
      std::array<std::uint8_t, width> bytes{};
      for (unsigned i = 0; i < width; ++i) bytes[i] = static_cast<std::uint8_t>(Entry()(i));
      return bytes;
    }();
    return _mm512_loadu_si512(entries.data());
  }

  [[gnu::always_inline]] static __m512i lane_numbers() {
    return table([](unsigned lane) { return lane; });
  }

  [[gnu::always_inline]] static __m512i each_byte(std::size_t value) {
    return _mm512_set1_epi8(static_cast<char>(value));
  }

  /// Gives each item the byte of its group.
  [[gnu::always_inline]] static __m512i for_each_item(std::uint64_t bytes) {
    return _mm512_shuffle_epi8(_mm512_set1_epi64(static_cast<std::int64_t>(bytes)),
                               table([](unsigned item) { return item / format::items_per_group; }));
  }

  /// Byte i of the result is `bytes[places[i]]`.
  [[gnu::always_inline]] static __m512i pick(const std::uint8_t* bytes, __m512i places) {
    const auto from_two = [&](const std::uint8_t* two) {
      return _mm512_permutex2var_epi8(_mm512_loadu_si512(two), places,
                                      _mm512_loadu_si512(two + width));
    };
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(places), from_two(bytes),
                                  from_two(bytes + 2 * width));
  }

  /// Widens the first half of the bytes to words.
  [[gnu::always_inline]] static __m512i first_as_words(__m512i bytes) {
    constexpr __mmask64 low_bytes = 0x5555555555555555;
    return _mm512_maskz_permutexvar_epi8(low_bytes, table([](unsigned lane) { return lane / 2; }),
                                         bytes);
  }

  [[gnu::always_inline]] static __m512i second_half(__m512i bytes) {
    return permute(table([](unsigned lane) { return lane + words_per_vector; }), bytes);
  }

  /// The unmasked intrinsic makes gcc 12 warn about its own header.
  [[gnu::always_inline]] static __m512i permute(__m512i places, __m512i bytes) {
    return _mm512_maskz_permutexvar_epi8(~__mmask64{0}, places, bytes);
  }

  [[gnu::noinline]] void gather(const std::uint8_t* in, std::size_t size, StepBatch& batch) {
    assert(size <= StepBatch::max_input);
    // Whole vectors reach further than the caller's margin, so they read a copy.
    std::memcpy(input_.data(), in, size + StepBatch::read_margin);
    std::memset(&input_[size + StepBatch::read_margin], 0, pick_size);
    for (std::size_t at = 0; at < size; at += settled_per_vector) map_groups(at);

    std::size_t at = 0;
    std::size_t matches = 0;
    std::size_t literals = 0;
    while (at < size) {
      const std::size_t first = at;
      Groups groups;
      if (size - at >= groups_per_vector * format::max_group_size) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < groups_per_vector; ++i) at = add_group(groups, first, at);
      } else {
        while (groups.count < groups_per_vector && at < size) at = add_group(groups, first, at);
      }
      take_apart(groups, &input_[first + 1], batch, matches, literals);
    }
    batch.input_size = at;
    batch.match_count = matches;
    batch.literal_count = literals;
  }

  [[gnu::always_inline]] void map_groups(std::size_t at) {
    const __m512i bytes = _mm512_loadu_si512(&input_[at]);
    const __m512i one = each_byte(1);
    const __m512i nibble = each_byte(format::length_nibble);
    const __m512i tag_sizes =
        _mm512_mask_blend_epi8(_mm512_cmpeq_epi8_mask(_mm512_and_si512(bytes, nibble), nibble),
                               each_byte(format::short_tag_size), each_byte(format::long_tag_size));
    __m512i places = _mm512_add_epi8(lane_numbers(), one);
    __m512i odd_sizes = _mm512_setzero_si512();
#pragma GCC unroll 8
    for (std::size_t item = 0; item < format::items_per_group; ++item) {
      const __mmask64 is_tag = _mm512_test_epi8_mask(bytes, each_byte(std::size_t{1} << item));
      const __m512i sizes = _mm512_mask_permutexvar_epi8(one, is_tag, places, tag_sizes);
      places = _mm512_add_epi8(places, sizes);
      odd_sizes =
          _mm512_or_si512(_mm512_add_epi8(odd_sizes, odd_sizes), _mm512_and_si512(sizes, one));
    }
    _mm512_storeu_si512(&sizes_[at], _mm512_sub_epi8(places, lane_numbers()));
    _mm512_storeu_si512(&odd_sizes_[at], odd_sizes);
  }

  /// Returns where the next group starts.
  [[gnu::always_inline]] std::size_t add_group(Groups& groups, std::size_t first,
                                               std::size_t at) const {
    const std::size_t shift = 8 * groups.count++;
    groups.starts |= std::uint64_t{at - first} << shift;
    groups.controls |= std::uint64_t{input_[at]} << shift;
    groups.odd_sizes |= std::uint64_t{odd_sizes_[at]} << shift;
    return at + sizes_[at];
  }

  /// Where each item starts, counted from the first.
  [[gnu::always_inline]] static __m512i item_places(const Groups& groups) {
    const __mmask64 is_long =
        groups.controls &
        _mm512_test_epi8_mask(for_each_item(groups.odd_sizes),
                              table([](unsigned item) { return 0x80U >> item % 8; }));
    const __m512i sizes = _mm512_mask_blend_epi8(
        is_long,
        _mm512_mask_blend_epi8(groups.controls, each_byte(1), each_byte(format::short_tag_size)),
        each_byte(format::long_tag_size));
    // A group is one 64-bit lane, so shifts by whole bytes give running sums within it.
    constexpr __mmask8 all = 0xff;
    __m512i sums = _mm512_maskz_slli_epi64(all, sizes, 8);
    sums = _mm512_add_epi8(sums, _mm512_maskz_slli_epi64(all, sums, 8));
    sums = _mm512_add_epi8(sums, _mm512_maskz_slli_epi64(all, sums, 16));
    sums = _mm512_add_epi8(sums, _mm512_maskz_slli_epi64(all, sums, 32));
    return _mm512_add_epi8(sums, for_each_item(groups.starts));
  }

  /// Appends the groups' items, which start at `items`, to the batch.
  [[gnu::always_inline]] static void take_apart(const Groups& groups, const std::uint8_t* items,
                                                StepBatch& batch, std::size_t& matches,
                                                std::size_t& literals) {
    const __m512i places = item_places(groups);
    const __m512i item_count = _mm512_set1_epi16(static_cast<std::int16_t>(matches + literals));
    const auto tag_count = static_cast<std::size_t>(__builtin_popcountll(groups.controls));
    // The lanes after the last group pass for literals, but aren't counted.
    _mm512_storeu_si512(&batch.literals[literals],
                        _mm512_maskz_compress_epi8(~groups.controls, pick(items, places)));
    literals += groups.count * format::items_per_group - tag_count;

    __m512i tag_places = _mm512_maskz_compress_epi8(groups.controls, places);
    __m512i numbers = _mm512_maskz_compress_epi8(groups.controls, lane_numbers());
    // A second turn is needed only where most items are tags.
    for (std::size_t done = 0;; done += words_per_vector) {
      std::int16_t* const step = &batch.columns[matches + done];
      const __m512i word_places =
          _mm512_add_epi8(permute(table([](unsigned lane) { return lane / 2; }), tag_places),
                          table([](unsigned lane) { return lane % 2; }));
      _mm512_storeu_si512(step + StepBatch::source, pick(items, word_places));
      _mm512_storeu_si512(step + StepBatch::length,
                          _mm512_and_si512(pick(items + format::short_tag_size, word_places),
                                           _mm512_set1_epi16(0xff)));
      _mm512_storeu_si512(step + StepBatch::run,
                          _mm512_add_epi16(item_count, first_as_words(numbers)));
      if (done + words_per_vector >= tag_count) break;
      tag_places = second_half(tag_places);
      numbers = second_half(numbers);
    }
    matches += tag_count;
  }

  alignas(width)
      std::array<std::uint8_t, StepBatch::max_input + StepBatch::read_margin + pick_size> input_;
  alignas(width) std::array<std::uint8_t, StepBatch::max_input + width> sizes_;
  alignas(width) std::array<std::uint8_t, StepBatch::max_input + width> odd_sizes_;
};

}  // namespace pglz::decode

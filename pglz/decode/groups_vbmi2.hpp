// Finds the items of whole groups with AVX-512 VBMI2, 64 at a time, with no branch on a tag.
//
// Where a group ends depends on which of its tags are long, and where a tag lies depends on those
// before it. To follow that chain item by item is slow, so the work is done in two passes.
//
// 1. Every byte is taken for a control byte, and 64 lanes walk their eight items at once. A bitmap
//    says of each byte whether a tag that started there would be long. Four of its bits and two
//    control bits settle two items, so a table of 64 bytes, which is one vector, does it in four
//    moves. That gives, for every position, the size of its group and which of its tags are long.
// 2. The true groups are followed through those sizes, two at each load. The control bytes of eight
//    groups make a mask of 64 items, and running sums of the items' sizes give their places.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "format/format.hpp"
#include "simd/avx512.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

template <class Isa>
class Vbmi2GroupWalk {
  using V = simd::Avx512<Isa>;

 public:
  /// Up to eight groups in a row. Lane i and bit i stand for item i.
  struct Items {
    /// Fewer than all only at the end of a stretch.
    std::uint64_t present;
    std::uint64_t tags;
    std::uint64_t long_tags;
    /// Where each starts, for pick().
    __m512i places;
    __m512i bytes[4];

    /// Byte i of the result is the one that lies `ahead` after the place `where[i]`.
    [[nodiscard, gnu::always_inline]] __m512i pick(__m512i where, std::size_t ahead = 0) const {
      where = _mm512_add_epi8(where, V::each_byte(ahead));
      return _mm512_mask_blend_epi8(_mm512_movepi8_mask(where),
                                    _mm512_permutex2var_epi8(bytes[0], where, bytes[1]),
                                    _mm512_permutex2var_epi8(bytes[2], where, bytes[3]));
    }
  };

  /// Prepares for the groups that start in [in, stop), which is at most StepBatch::max_input bytes.
  /// Bytes from `end` on are not read, and count as zeros.
  [[gnu::noinline]] Vbmi2GroupWalk(const std::uint8_t* in, const std::uint8_t* stop,
                                   const std::uint8_t* end)
      : size_(static_cast<std::size_t>(stop - in)) {
    const std::size_t size = size_;
    assert(size <= StepBatch::max_input);
    copy_and_mark(in, std::min(size + StepBatch::read_margin, static_cast<std::size_t>(end - in)));
    __m512i sizes = _mm512_setzero_si512();
    std::size_t at = 0;
    while (at < size) {
      simd::prefetch<abreast * V::width>(in + at, StepBatch::max_input + V::width);
      Walkers walkers[abreast];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < abreast; ++i) walkers[i] = start_walkers(at + i * V::width);
      pass_items<0>(walkers);
#pragma GCC unroll 4
      for (const Walkers& each : walkers) {
        _mm512_storeu_si512(&long_tags_[at], each.long_tags);
        sizes = store_sizes(at, sizes, sizes_walked(each, size - std::min(at, size)));
        at += V::width;
      }
    }
    // Positions from the stop on have size 0, so the chain stands still there.
    store_sizes(at, sizes, _mm512_setzero_si512());
    _mm512_storeu_si512(&long_tags_[at], _mm512_setzero_si512());
    _mm512_storeu_si512(&sizes_of_two_[at + V::width], _mm512_setzero_si512());
  }

  /// Calls `sink.add(const Items&)`, and returns the size of all the groups.
  template <class Sink>
  [[gnu::always_inline]] std::size_t feed(Sink& sink) const {
    const std::size_t size = size_;
    std::size_t at = 0;
    Groups groups = follow(at);
    while (at < size) {
      const Items items = find_items(groups, V::all_lanes);
      // The next groups are found while the sink waits for these items.
      groups = follow(at);
      sink.add(items);
    }
    sink.add(find_items(groups, _mm512_cmplt_epu8_mask(for_each_item(groups.starts),
                                                       V::each_byte(size - groups.first))));
    return at;
  }

 private:
  static constexpr std::size_t groups_per_vector = V::width / format::items_per_group;
  /// How far Items::pick() reaches.
  static constexpr std::size_t pick_size = 4 * V::width;
  static_assert((groups_per_vector + 1) * format::max_group_size <= pick_size);
  /// A 1 in each byte. Multiplying by it gives running sums of the bytes.
  static constexpr std::uint64_t ones = 0x0101010101010101;

  /// An entry of the table for two items has their size in its low bits, and above those whether
  /// each is a long tag. Its index has four bits of the bitmap, and above those two control bits.
  static constexpr unsigned size_bits = 6;
  static constexpr unsigned size_mask = (1U << size_bits) - 1;
  static constexpr unsigned bitmap_bits = 4;

  /// The first pass, for 64 positions.
  struct Walkers {
    __m512i controls;
    /// Each quadword has the bitmap from its own first byte on.
    __m512i bitmap;
    __m512i places;
    __m512i long_tags;
  };
  /// Each move waits for the one before, so this many vectors take turns.
  static constexpr std::size_t abreast = 4;
  static_assert(StepBatch::max_input % (abreast * V::width) == 0 &&
                abreast * V::width <= pick_size);

  /// Eight groups in a row, from position `first` on.
  struct Groups {
    std::size_t first;
    /// These have a byte for each group, the first lowest.
    std::uint64_t starts = 0;
    std::uint64_t controls = 0;
    std::uint64_t long_tags = 0;
  };

  [[gnu::always_inline]] static constexpr unsigned entry_for_two_items(unsigned index) {
    unsigned size = 0;
    unsigned long_tags = 0;
    for (unsigned item = 0; item < 2; ++item) {
      const unsigned is_tag = index >> (bitmap_bits + item) & 1U;
      const unsigned is_long = index >> size & is_tag;
      long_tags |= is_long << item;
      size += 1 + is_tag + is_long;
    }
    return long_tags << size_bits | size;
  }

  /// Whole vectors reach further than the input, so the passes read a copy.
  [[gnu::always_inline]] void copy_and_mark(const std::uint8_t* in, std::size_t readable) {
    std::size_t at = 0;
    for (; at + V::width <= readable; at += V::width) keep(at, _mm512_loadu_si512(in + at));
    keep(at, _mm512_maskz_loadu_epi8(V::first_lanes(readable - at), in + at));
#pragma GCC unroll 4
    for (std::size_t i = 1; i <= abreast; ++i) keep(at + i * V::width, _mm512_setzero_si512());
  }

  [[gnu::always_inline]] void keep(std::size_t at, __m512i bytes) {
    const __m512i nibble = V::each_byte(format::length_nibble);
    _mm512_storeu_si512(&input_[at], bytes);
    bitmap_[at / V::width] = _mm512_cmpeq_epi8_mask(_mm512_and_si512(bytes, nibble), nibble);
  }

  /// A lane counts places from the first byte of its quadword.
  [[gnu::always_inline]] static __m512i own_places() {
    return V::table([](unsigned lane) { return lane % 8; });
  }

  [[gnu::always_inline]] Walkers start_walkers(std::size_t at) const {
    const __m512i bitmap = _mm512_shrdv_epi64(
        V::each_quadword(bitmap_[at / V::width]), V::each_quadword(bitmap_[at / V::width + 1]),
        V::table([](unsigned lane) { return lane % 8 == 0 ? lane : 0; }));
    return {_mm512_loadu_si512(&input_[at]), bitmap, _mm512_add_epi8(own_places(), V::each_byte(1)),
            _mm512_setzero_si512()};
  }

  /// Moves all to the end of their groups, from before this item.
  template <unsigned Item>
  [[gnu::always_inline]] static void pass_items(Walkers (&all)[abreast]) {
#pragma GCC unroll 4
    for (Walkers& walkers : all) pass_two_items<Item>(walkers);
    if constexpr (Item + 2 < format::items_per_group) pass_items<Item + 2>(all);
  }

  template <unsigned Item>
  [[gnu::always_inline]] static void pass_two_items(Walkers& walkers) {
    // The two control bits move to where the table's index has them.
    __m512i controls = walkers.controls;
    if constexpr (Item < bitmap_bits) controls = _mm512_slli_epi16(controls, bitmap_bits - Item);
    if constexpr (Item > bitmap_bits) controls = _mm512_srli_epi16(controls, Item - bitmap_bits);
    const __m512i index = V::merge_bits(V::each_byte((1U << bitmap_bits) - 1),
                                        V::bits_at(walkers.places, walkers.bitmap), controls);
    const __m512i entries =
        V::permute(index, V::table([](unsigned lane) { return entry_for_two_items(lane); }));
    // The high bits of a place are noise, which bits_at() ignores.
    walkers.places = _mm512_add_epi8(walkers.places, entries);
    walkers.long_tags = Item == 0 ? entries
                                  : V::merge_bits(V::each_byte(size_mask),
                                                  _mm512_srli_epi16(walkers.long_tags, 2), entries);
  }

  /// Lanes from `count` on get size 0.
  [[gnu::always_inline]] static __m512i sizes_walked(const Walkers& walkers, std::size_t count) {
    return _mm512_and_si512(
        _mm512_maskz_sub_epi8(V::first_lanes(count), walkers.places, own_places()),
        V::each_byte(size_mask));
  }

  /// With these sizes, those of two groups in a row are known for the 64 positions before.
  [[gnu::always_inline]] __m512i store_sizes(std::size_t at, __m512i before, __m512i sizes) {
    const __m512i next = _mm512_add_epi8(before, V::table([](unsigned lane) { return lane; }));
    _mm512_storeu_si512(&sizes_of_two_[at],
                        _mm512_add_epi8(before, _mm512_permutex2var_epi8(before, next, sizes)));
    _mm512_storeu_si512(&sizes_[at], sizes);
    return sizes;
  }

  /// Leaves `at` after the groups.
  [[gnu::always_inline]] Groups follow(std::size_t& at) const {
    Groups groups{at};
#pragma GCC unroll 4
    for (std::size_t group = 0; group < groups_per_vector; group += 2) {
      add_group(groups, group, at);
      add_group(groups, group + 1, at + sizes_[at]);
      at += sizes_of_two_[V::width + at];
    }
    // Each start is less than 256 after the first, so this leaves one in each byte.
    groups.starts -= groups.first * ones;
    return groups;
  }

  [[gnu::always_inline]] void add_group(Groups& groups, std::size_t group, std::size_t at) const {
    groups.starts += std::uint64_t{at} << 8 * group;
    groups.controls |= std::uint64_t{input_[at]} << 8 * group;
    groups.long_tags |= std::uint64_t{long_tags_[at]} << 8 * group;
  }

  /// Gives each item the byte of its group.
  [[gnu::always_inline]] static __m512i for_each_item(std::uint64_t bytes) {
    return _mm512_shuffle_epi8(V::each_quadword(bytes), V::table([](unsigned item) {
                                 return item / format::items_per_group;
                               }));
  }

  [[gnu::always_inline]] Items find_items(const Groups& groups, std::uint64_t present) const {
    const std::uint64_t tags = groups.controls & present;
    const __m512i sizes = _mm512_mask_blend_epi8(
        groups.long_tags,
        _mm512_mask_blend_epi8(tags, V::each_byte(1), V::each_byte(format::short_tag_size)),
        V::each_byte(format::long_tag_size));
    // A group is one quadword, and each item gets the sum of the sizes before it.
    const __m512i places = _mm512_add_epi8(for_each_item(groups.starts),
                                           _mm512_mullo_epi64(sizes, V::each_quadword(ones << 8U)));
    Items items{present, tags, groups.long_tags & tags, places, {}};
#pragma GCC unroll 4
    for (std::size_t at = 0; at < pick_size; at += V::width) {
      items.bytes[at / V::width] = _mm512_loadu_si512(&input_[groups.first + 1 + at]);
    }
    return items;
  }

  static constexpr std::size_t positions = StepBatch::max_input + V::width;

  alignas(V::width) std::array<std::uint8_t, StepBatch::max_input + pick_size + V::width> input_;
  alignas(V::width) std::array<std::uint8_t, positions> sizes_;
  alignas(V::width) std::array<std::uint8_t, positions> long_tags_;
  /// Starts one vector before position 0.
  alignas(V::width) std::array<std::uint8_t, V::width + positions> sizes_of_two_;
  std::array<std::uint64_t, positions / V::width + abreast> bitmap_;
  std::size_t size_;
};

}  // namespace pglz::decode

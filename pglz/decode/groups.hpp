// Finds the items of whole groups with vector shuffles, without a branch for each item.
//
// Without long tags, a group's control byte alone says where its items lie, and they fit 16 bytes.
// So a table indexed by the control byte can hold the shuffles that pick out its tags and its
// literals. A long tag spoils that, because its third byte moves every item after it.
//
// So there are two walks. Where long tags are rare, as in prose, one bets that a group has none.
// When it loses, it pays for a mispredicted branch and cuts the third bytes out one by one. Where
// they are common, as in JSON, the other walk has no branch at all. It takes every group as two
// halves of four items, asks a GroupMap for their shapes, and has a shuffle for each of the 81.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/group_map.hpp"
#include "decode/tables.hpp"
#include "format/format.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// Both walks hand every group that starts in [in, stop) to a sink, and return where the last one
/// ends. `stop` is at most StepBatch::max_input after `in`, and StepBatch::read_margin bytes after
/// it are readable.
template <class Isa>
class GroupWalk {
 public:
  using Bytes = typename Isa::Bytes;
  using Words = typename Isa::Words;

  /// For each group the sink gets any third bytes, and then the items without those:
  ///
  ///     void add_third_byte(std::size_t tag, std::uint8_t byte);
  ///     void add_group(Bytes items, const ItemLayout&, Words tags, std::size_t tag_count);
  template <class Sink>
  [[gnu::always_inline]] static const std::uint8_t* by_betting(const std::uint8_t* in,
                                                               const std::uint8_t* stop,
                                                               Sink& sink) {
    assert(in <= stop && static_cast<std::size_t>(stop - in) <= StepBatch::max_input);
    while (in < stop) {
      simd::prefetch<1>(in, input_prefetch_distance);
      const std::size_t control = *in;
      const ItemLayout& layout = *opaque(&short_group_layouts[control]);
      auto items = Bytes::load_unaligned(in + 1);
      Words tags = pick(items, layout.tag_order);
      const std::size_t tag_count = count_tags(control, layout);
      if (long_tag_bits(tags) != 0) [[unlikely]] {
        in += take_third_bytes(in, layout, items, tags, sink);
      }
      in = opaque(in + format::min_group_size) + tag_count;
      sink.add_group(items, layout, tags, tag_count);
    }
    return in;
  }

  /// Whether by_map() can take this stretch.
  [[gnu::always_inline]] static bool can_map(const std::uint8_t* in, const std::uint8_t* stop) {
    return static_cast<std::size_t>(stop - in) >= GroupMap<Isa>::min_size;
  }

  /// The sink gets the two halves of each group:
  ///
  ///     void add_half(Bytes items, std::size_t shape);
  template <class Sink>
  [[gnu::always_inline]] static const std::uint8_t* by_map(const std::uint8_t* in,
                                                           const std::uint8_t* stop, Sink& sink) {
    const auto size = static_cast<std::size_t>(stop - in);
    const GroupMap<Isa> map(in, size);
    std::size_t at = 0;
    do {
      simd::prefetch<1>(in + at, input_prefetch_distance);
      const std::uint8_t* const items = in + at + 1;
      const std::size_t first = map.first_shape_at(at);
      const std::size_t second = map.second_shape_at(at);
      at += map.sizes()[at];
      const std::size_t first_size = packed_layouts[first].input_size;
      sink.add_half(Bytes::load_unaligned(items), first);
      sink.add_half(Bytes::load_unaligned(items + first_size), second);
    } while (at < size);
    return in + at;
  }

  /// Applies one of a layout's orders.
  [[gnu::always_inline]] static Words pick(Bytes items, const std::array<std::uint8_t, 16>& order) {
    return Isa::as_words(Isa::shuffle(items, Bytes::load_aligned(order.data())));
  }

 private:
  /// The next group can't be found before this one has arrived, so a cache miss stalls everything.
  static constexpr std::size_t input_prefetch_distance = 1024;

  /// The furthest load starts after a control byte and the largest first half.
  static_assert(1 + items_per_half * format::long_tag_size + Bytes::size <= StepBatch::read_margin);

  /// Keeps the compiler from folding `value` into later arithmetic. Each group's start waits for
  /// the one before, so a sum that is regrouped for the worse slows the whole walk.
  template <class Value>
  [[gnu::always_inline]] static Value opaque(Value value) {
    asm("" : "+r"(value));
    return value;
  }

  [[gnu::always_inline]] static std::size_t count_tags([[maybe_unused]] std::size_t control,
                                                       [[maybe_unused]] const ItemLayout& layout) {
#if defined(__POPCNT__)
    return static_cast<std::size_t>(__builtin_popcountll(control));
#else
    return layout.tag_count;
#endif
  }

  [[gnu::always_inline]] static std::uint64_t long_tag_bits(Words tags) {
    const Words nibble(format::length_nibble);
    return Isa::mask_bits(Isa::equal_words(tags & nibble, nibble));
  }

  /// Hands the third bytes of a group's long tags to the sink, first to last, and closes the gap
  /// that each leaves in `items`. The layout then fits. Returns how many there were.
  template <class Sink>
  [[gnu::always_inline]] static std::size_t take_third_bytes(const std::uint8_t* group,
                                                             const ItemLayout& layout, Bytes& items,
                                                             Words& tags, Sink& sink) {
    std::size_t taken = 0;
    // The tags up to the first long one are where the layout has them, so that one is true.
    std::uint64_t long_tags = long_tag_bits(tags);
    do {
      const std::size_t tag =
          static_cast<unsigned>(__builtin_ctzll(long_tags)) / Isa::bits_per_word;
      const std::size_t place = layout.tag_order[2 * tag] + format::short_tag_size;
      sink.add_third_byte(tag, group[1 + taken + place]);
      ++taken;
      const auto before = Bytes::load_unaligned(&leading_ones[Bytes::size - place]);
      items = (items & before) | (Bytes::load_unaligned(group + 1 + taken) & ~before);
      tags = pick(items, layout.tag_order);
      long_tags = long_tag_bits(tags) & ~std::uint64_t{0} << Isa::bits_per_word
                                                          << tag * Isa::bits_per_word;
    } while (long_tags != 0);
    return taken;
  }

  static constexpr auto leading_ones = [] {
    std::array<std::uint8_t, 2 * Bytes::size> bytes{};
    for (std::size_t i = 0; i < Bytes::size; ++i) bytes[i] = UINT8_MAX;
    return bytes;
  }();
};

}  // namespace pglz::decode

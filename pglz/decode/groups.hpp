// Finds the items of whole groups with vector shuffles, without a branch per item.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/tables.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// Hands every group that starts in [in, stop) to a sink, and returns where the last one ends. A
/// sink has
///
///     void add_group(Bytes items, const ItemLayout&, Words tags, std::size_t tag_count);
///     void add_half(Bytes items, const ItemLayout&);
///
/// for a group without long tags, and for either half of any group. `stop` is at most
/// StepBatch::max_input after `in`, and StepBatch::read_margin bytes after it are readable.
template <class Isa>
class GroupWalk {
 public:
  using Bytes = typename Isa::Bytes;
  using Words = typename Isa::Words;

  template <bool ManyLongTags, class Sink>
  [[gnu::always_inline]] static const std::uint8_t* walk(const std::uint8_t* in,
                                                         const std::uint8_t* stop, Sink& sink) {
    if constexpr (ManyLongTags) {
      return many_long_tags(in, stop, sink);
    } else {
      return few_long_tags(in, stop, sink);
    }
  }

  /// Applies one of a layout's orders.
  [[gnu::always_inline]] static Words pick(Bytes items, const std::array<std::uint8_t, 16>& order) {
    return Isa::as_words(Isa::shuffle(items, Bytes::load_aligned(order.data())));
  }

 private:
  /// Bets that a group has no long tag. Winning is cheap, and losing costs a mispredicted branch.
  template <class Sink>
  [[gnu::always_inline]] static const std::uint8_t* few_long_tags(const std::uint8_t* in,
                                                                  const std::uint8_t* stop,
                                                                  Sink& sink) {
    const Words nibble(format::length_nibble);
    while (in < stop) {
      simd::prefetch<1>(in, input_prefetch_distance);
      const std::size_t control = *in;
      const ItemLayout& layout = *opaque(&short_group_layouts[control]);
      const auto items = Bytes::load_unaligned(in + 1);
      const Words tags = pick(items, layout.tag_order);
      // The tags up to the first long one are where the layout has them, so none is missed.
      if (Isa::any(Isa::equal_words(tags & nibble, nibble))) [[unlikely]] {
        in += add_halves(in, long_marks(in), sink);
      } else {
        const std::size_t tag_count = count_tags(control, layout);
        in = opaque(in + format::min_group_size) + tag_count;
        sink.add_group(items, layout, tags, tag_count);
      }
    }
    return in;
  }

  /// Takes twice as long as a won bet, whatever the tags are.
  template <class Sink>
  [[gnu::always_inline]] static const std::uint8_t* many_long_tags(const std::uint8_t* in,
                                                                   const std::uint8_t* stop,
                                                                   Sink& sink) {
    const auto size = static_cast<std::size_t>(stop - in);
    std::array<std::uint8_t, StepBatch::max_input / 8 + sizeof(std::uint64_t)> bitmap;
    for (std::size_t at = 0; at < size; at += mark_count) {
      format::store(&bitmap[at / 8], long_marks(in + at));
    }
    // The last group ends after `stop`, at most 7 + max_group_size bytes from here.
    static_assert(7 + format::max_group_size <= mark_count);
    format::store<std::uint64_t>(&bitmap[size / 8], long_marks(in + size / 8 * 8));

    // 57 bits or more, enough for two groups. So each group's marks can be loaded while the size of
    // the group before it is still being worked out.
    const auto marks_from = [&](std::size_t at) {
      return format::load<std::uint64_t>(&bitmap[at / 8]) >> at % 8;
    };
    std::size_t at = 0;
    for (std::uint64_t marks = marks_from(0); at < size;) {
      simd::prefetch<1>(in + at, input_prefetch_distance);
      const std::uint64_t reloaded = marks_from(at);
      const std::size_t group_size = add_halves(in + at, marks, sink);
      marks = reloaded >> group_size;
      at += group_size;
    }
    return in + at;
  }

  using WideBytes = typename Isa::WideBytes;

  /// The next group can't be found before this one has arrived, so a cache miss stalls everything.
  static constexpr std::size_t input_prefetch_distance = 1024;

  static constexpr std::size_t mark_count = 32;
  static_assert(mark_count <= StepBatch::read_margin);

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

  /// Bit i is set if `bytes[i]` would announce a long tag, were it the start of one.
  [[gnu::always_inline]] static std::uint32_t long_marks(const std::uint8_t* bytes) {
    const WideBytes nibble(format::length_nibble);
    std::uint32_t marks = 0;
#pragma GCC unroll 2
    for (std::size_t at = 0; at < mark_count; at += WideBytes::size) {
      marks |= Isa::equal_bits(WideBytes::load_unaligned(bytes + at) & nibble, nibble) << at;
    }
    return marks;
  }

  /// `marks` starts at the control byte. Returns the size of the group.
  template <class Sink>
  [[gnu::always_inline]] static std::size_t add_halves(const std::uint8_t* group,
                                                       std::uint64_t marks, Sink& sink) {
    // A row of half_shapes is chosen by the marks after the control byte. Shifting them to the
    // row's byte offset beforehand leaves one shift and one mask between the two look-ups.
    constexpr std::size_t row_size = sizeof half_shapes[0];
    constexpr std::size_t row_mask = (half_shapes.size() - 1) * row_size;
    const std::uint64_t rows = marks * (row_size / 2);
    const auto* const table = reinterpret_cast<const std::uint8_t*>(half_shapes.data());
    const std::size_t control = *group;

    const HalfShape& first = reinterpret_cast<const HalfShape*>(
        opaque(table + (rows & row_mask)))[control % half_controls];
    const std::size_t first_size = first.size;
    const auto* const column = opaque(table + control / half_controls * sizeof(HalfShape));
    const auto& second =
        *reinterpret_cast<const HalfShape*>(column + (rows >> first_size & row_mask));
    const std::size_t second_start = opaque(1 + first_size);
    const std::size_t group_size = second_start + second.size;

    sink.add_half(Bytes::load_unaligned(group + 1), *opaque(&half_layouts[first.layout]));
    sink.add_half(Bytes::load_unaligned(group + second_start),
                  *opaque(&half_layouts[second.layout]));
    return group_size;
  }
};

}  // namespace pglz::decode

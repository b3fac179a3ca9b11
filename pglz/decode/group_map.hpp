// Works out, for every byte of a stretch, the group that would start there.
//
// A group's size depends on its control byte and on which of its tags are long, and that in turn
// depends on where each tag starts. Going from group to group, every step waits for the one before:
// about 20 cycles a group. But the answer for one position doesn't depend on the answer for any
// other. So the map computes all of them, a vector of positions at a time, although only one in a
// dozen is a true control byte. Following the true groups then takes a single load for each.
//
// The map takes a group's items two at a time. Three facts about the bytes at a pair's place settle
// its size, whatever its control bits are:
//
//     first_long        a tag at the place is long
//     long_after_tag    a tag after that tag is long
//     long_after_byte   a tag one byte on, after a literal, is long
//
// A first pass notes them for every place. In the second, each lane looks up the facts where its
// pair starts, keeps those that its two control bits make relevant, and so has a code of four bits.
// A shuffle turns the code into the pair's size, which gives the place of the next pair.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/tables.hpp"
#include "format/format.hpp"

namespace pglz::decode {

template <class Isa>
class GroupMap {
 public:
  /// Maps the first `size` positions, min_size to StepBatch::max_input. StepBatch::read_margin more
  /// bytes must be readable.
  [[gnu::always_inline]] GroupMap(const std::uint8_t* in, std::size_t size) {
    assert(size >= min_size && size <= StepBatch::max_input);
    alignas(width) std::array<std::uint8_t, room + 2 * width> facts;
    const std::size_t last = size + last_pair_start - width;
    std::size_t at = 0;
    for (; at + width < size + last_pair_start; at += width)
      facts_from(in + at + 1).store_aligned(&facts[at]);
    // The last vector is moved back, to stay within the readable bytes.
    facts_from(in + last + 1).store_unaligned(&facts[last]);
    for (at = 0; at < size; at += width) map_vector(in, facts.data(), at);
  }

  [[nodiscard, gnu::always_inline]] const std::uint8_t* sizes() const { return sizes_.data(); }
  [[nodiscard, gnu::always_inline]] std::size_t first_shape_at(std::size_t at) const {
    return first_shapes_[at];
  }
  [[nodiscard, gnu::always_inline]] std::size_t second_shape_at(std::size_t at) const {
    return second_shapes_[at];
  }

  /// The first pass reads a whole vector, however few the positions are.
  static constexpr std::size_t min_size = 16;

 private:
  using Vector = typename Isa::WideBytes;
  static constexpr std::size_t width = Vector::size;
  static constexpr std::size_t room = StepBatch::max_input;
  static_assert(room % width == 0);

  static constexpr std::size_t last_pair_start =
      (format::items_per_group - 2) * format::long_tag_size;
  static_assert(min_size + last_pair_start >= width);
  static_assert(1 + last_pair_start + format::long_tag_size <= StepBatch::read_margin);

  static constexpr std::uint8_t first_long = 1;
  static constexpr std::uint8_t long_after_tag = 2;
  static constexpr std::uint8_t long_after_byte = 4;
  /// These two are among the facts of every place, so that the control bits can choose them.
  static constexpr std::uint8_t two_tags = 8;
  /// A shuffle gives 0 for this code.
  static constexpr std::uint8_t two_literals = 0x80;

  /// A table of 16 entries, for Isa::shuffle_lanes().
  template <class Entry>
  [[gnu::always_inline]] static Vector table(Entry /*entry*/) {
    alignas(width) static constexpr auto entries = [] {
      std::array<std::uint8_t, width> bytes{};
      for (unsigned i = 0; i < width; ++i) bytes[i] = static_cast<std::uint8_t>(Entry()(i % 16));
      return bytes;
    }();
    return Vector::load_aligned(entries.data());
  }

  template <class Entry>
  [[gnu::always_inline]] static Vector look_up(Vector index, Entry entry) {
    return Isa::shuffle_lanes(table(entry), index);
  }

  [[gnu::always_inline]] static Vector facts_from(const std::uint8_t* place) {
    const Vector nibble(format::length_nibble);
    const Vector is_long = Isa::equal_bytes(Vector::load_unaligned(place) & nibble, nibble);
    const Vector after_tag =
        Isa::blend(is_long, Vector::load_unaligned(place + format::long_tag_size),
                   Vector::load_unaligned(place + format::short_tag_size));
    const Vector second = look_up(after_tag & nibble,
                                  [](unsigned length) {
                                    return two_tags | two_literals |
                                           (length == format::length_nibble ? long_after_tag : 0);
                                  }) |
                          look_up(Vector::load_unaligned(place + 1) & nibble, [](unsigned length) {
                            return length == format::length_nibble ? long_after_byte : 0;
                          });
    static_assert(first_long == 1, "subtracting 0xff adds it");
    return second - is_long;
  }

  /// The facts that matter to a pair with these two control bits.
  static constexpr std::uint8_t relevant_facts(unsigned control) {
    constexpr std::array<std::uint8_t, 4> facts = {two_literals, first_long, long_after_byte,
                                                   two_tags | first_long | long_after_tag};
    return facts[control];
  }

  /// What a pair's long tags add to a shape. The control bits give the rest.
  static constexpr unsigned long_digits(unsigned code) {
    return (code & first_long) +
           ((code & (long_after_tag | long_after_byte)) != 0 ? item_kinds : 0);
  }

  /// The bytes of a pair beyond one for each item.
  static constexpr unsigned extra_bytes(unsigned code) {
    return ((code & two_tags) != 0 ? 2 : 1) + long_digits(code) % item_kinds +
           long_digits(code) / item_kinds;
  }

  /// Returns the shapes of the halves with these control bits, whose first pairs have the facts
  /// `first`. `facts` is where their second pairs would be if all items were literals. Adds the
  /// extra bytes to `places`.
  [[gnu::always_inline]] static Vector map_half(Vector control, Vector first,
                                                const std::uint8_t* facts, Vector& places) {
    const auto extra = [](unsigned code) { return extra_bytes(code); };
    first &= look_up(control, [](unsigned bits) { return relevant_facts(bits % 4); });
    places += look_up(first, extra);
    const Vector second = Isa::look_ahead(facts, places) &
                          look_up(control, [](unsigned bits) { return relevant_facts(bits / 4); });
    places += look_up(second, extra);
    return look_up(control, [](unsigned bits) { return short_shape(bits); }) +
           look_up(first, [](unsigned code) { return long_digits(code); }) +
           look_up(second,
                   [](unsigned code) { return long_digits(code) * item_kinds * item_kinds; });
  }

  [[gnu::always_inline]] void map_vector(const std::uint8_t* in, const std::uint8_t* facts,
                                         std::size_t at) {
    const auto control = Vector::load_unaligned(in + at);
    Vector places = table([](unsigned lane) { return lane + Isa::place_bias; });
    facts += at;
    map_half(control & Vector(0x0f), Vector::load_aligned(facts), facts + 2, places)
        .store_aligned(&first_shapes_[at]);
    map_half(Isa::high_nibbles(control), Isa::look_ahead(facts + 4, places), facts + 6, places)
        .store_aligned(&second_shapes_[at]);
    (places + table([](unsigned lane) {
       return format::min_group_size - lane - Isa::place_bias;
     })).store_aligned(&sizes_[at]);
  }

  alignas(width) std::array<std::uint8_t, room> sizes_;
  alignas(width) std::array<std::uint8_t, room> first_shapes_;
  alignas(width) std::array<std::uint8_t, room> second_shapes_;
};

}  // namespace pglz::decode

// The fast loop that goes match by match. It is the whole of the portable kernel. The vector
// kernels use it where batches don't pay: on small values, and where matches are very long or rare.
//
// Literals cost it no branch. The zeros at the bottom of the control bits count the literals before
// the next tag, and there are at most eight, so it always copies eight bytes and moves on by the
// count. A short match is one fixed copy too. Whatever is written in excess, the next item
// overwrites, so the loop must stop a little before the end of either buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/careful.hpp"
#include "decode/copy.hpp"
#include "decode/cursor.hpp"
#include "format/format.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// Any match with a sound offset. Returns false, and copies nothing, if it doesn't fit.
template <class Copy>
[[gnu::always_inline]] inline bool copy_if_it_fits(std::uint8_t* out, std::size_t room,
                                                   std::size_t offset, std::size_t length) {
  if (room >= length + max_overrun) [[likely]] {
    copy_match<Copy>(out, offset, length);
  } else if (length <= copy_block && length <= offset && room >= copy_block) {
    Copy::store(out, Copy::load(out - offset));
  } else if (length <= room) {
    copy_match_exactly(out, offset, length);
  } else {
    return false;
  }
  return true;
}

/// Decodes until a group starts at or after `stop`, a buffer's end is near, or the next tag is bad.
/// It may start and end anywhere in a group.
template <class Copy>
[[gnu::always_inline]] inline void run_item_loop(Cursor& cursor, const std::uint8_t* stop) {
  constexpr std::size_t short_copy = 16;
  // The most that one turn reads is seven literals and a long tag.
  constexpr std::ptrdiff_t input_margin = (format::items_per_group - 1) + format::long_tag_size;
  // It writes those literals and a short copy. Any other match checks for itself.
  constexpr std::ptrdiff_t output_margin = (format::items_per_group - 1) + short_copy;
  const std::ptrdiff_t unused = cursor.spare < output_margin ? output_margin : cursor.spare + 1;
  if (cursor.in_end - cursor.in < input_margin || cursor.out_end - cursor.out < unused) return;
  const std::uint8_t* const last_in = cursor.in_end - input_margin;
  const std::uint8_t* const last_out = cursor.out_end - unused;
  const std::uint8_t* const groups_end = stop < last_in ? stop : last_in;
  const std::uint8_t* const history = cursor.history;
  const std::uint8_t* in = cursor.in;
  std::uint8_t* out = cursor.out;
  unsigned control = cursor.control.bits;
  // A small output is in the cache already, and prefetching would only take time.
  constexpr std::ptrdiff_t small_output = 16 * 1024;
  const std::uintptr_t ahead = cursor.out_end - out > small_output ? cursor.prefetch_ahead : 0;
  const auto leave = [&] {
    cursor.in = in;
    cursor.out = out;
    cursor.control.bits = control;
  };

  for (;;) {
    while (control == format::ControlBits::none_left) {
      if (in >= groups_end || out > last_out) [[unlikely]]
        return leave();
      if (const unsigned tags = *in++; tags != 0) {
        control = tags | 1U << format::items_per_group;
        break;
      }
      // A value starts with groups of literals, and barely compressible data has many.
      std::memcpy(out, in, format::items_per_group);
      in += format::items_per_group;
      out += format::items_per_group;
    }
    for (;;) {
      // The end mark stops the count as a tag's bit does.
      const auto run = static_cast<std::size_t>(__builtin_ctz(control));
      std::memcpy(out, in, format::items_per_group);
      in += run;
      out += run;
      control >>= run;
      if (control == format::ControlBits::none_left) break;

      const std::size_t first_byte = in[0];
      const std::size_t offset = (first_byte >> 4U << 8U) | in[1];
      std::size_t length = format::min_match + (first_byte & format::length_nibble);
      // Offset 0 wraps around.
      if (offset - 1 >= static_cast<std::size_t>(out - history)) [[unlikely]]
        return leave();
      if (length <= short_copy && offset >= length) [[likely]] {
        Copy::template block<short_copy>(out, out - offset);
        in += format::short_tag_size;
      } else {
        const bool is_long = length == format::min_long_match;
        if (is_long) length += in[2];
        if (ahead != 0) {
          constexpr std::size_t typical = 128;
          simd::prefetch<typical>(out, ahead);
          if (length > typical) simd::prefetch<format::max_match - typical>(out, ahead + typical);
        }
        const auto room = static_cast<std::size_t>(cursor.out_end - out);
        if (!copy_if_it_fits<Copy>(out, room, offset, length)) return leave();
        in += is_long ? format::long_tag_size : format::short_tag_size;
      }
      out += length;
      control >>= 1U;
      if (in > last_in || out > last_out) [[unlikely]]
        return leave();
    }
  }
}

/// The same as a call. Returns whether it was `stop` that ended it.
template <class Copy>
[[gnu::noinline]] bool decode_items(Cursor& cursor, const std::uint8_t* stop) {
  run_item_loop<Copy>(cursor, stop);
  return cursor.control.at_group_start() && cursor.in >= stop;
}

}  // namespace pglz::decode

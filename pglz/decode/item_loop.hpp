// The fast loop that goes match by match. It is the whole of the portable kernel. The vector
// kernels use it where batches don't pay: on very long matches, and near the end of either buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "decode/copy.hpp"
#include "decode/cursor.hpp"
#include "format/format.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// Decodes until a group starts at or after `stop`, a buffer's end is near, or the next tag is bad.
/// It may start and end anywhere in a group. Returns whether it was `stop` that ended it.
template <class Copy>
[[gnu::noinline]] bool decode_items(Cursor& cursor, const std::uint8_t* stop) {
  constexpr std::size_t short_copy = 16;
  // One turn reads a control byte, a block of literals, and a tag that starts inside the block.
  constexpr std::ptrdiff_t input_margin = 1 + (format::items_per_group - 1) + format::long_tag_size;
  // It writes the literals and a short copy. Any other match checks for itself.
  constexpr std::ptrdiff_t output_margin = (format::items_per_group - 1) + short_copy;
  if (cursor.in_end - cursor.in < input_margin || cursor.out_end - cursor.out < output_margin) {
    return false;
  }
  const std::uint8_t* const last_in = cursor.in_end - input_margin;
  const std::uint8_t* const last_out = cursor.out_end - output_margin;
  const std::uint8_t* const history = cursor.history;
  const std::uint8_t* in = cursor.in;
  std::uint8_t* out = cursor.out;
  unsigned control = cursor.control.bits;
  const std::uintptr_t ahead = cursor.prefetch_ahead;
  bool stopped = false;

  while (in <= last_in && out <= last_out) {
    // The end mark stops the count as a tag's bit does.
    const auto run = static_cast<std::size_t>(__builtin_ctz(control));
    std::memcpy(out, in, format::items_per_group);
    in += run;
    out += run;
    control >>= run;
    if (control == format::ControlBits::none_left) {
      stopped = in >= stop;
      if (stopped) break;
      control = *in++ | 1U << format::items_per_group;
      continue;
    }

    const std::size_t first_byte = in[0];
    const std::size_t offset = (first_byte >> 4U << 8U) | in[1];
    std::size_t length = format::min_match + (first_byte & format::length_nibble);
    // Offset 0 wraps around.
    if (offset - 1 >= static_cast<std::size_t>(out - history)) [[unlikely]]
      break;
    if (length <= short_copy && offset >= length) {
      Copy::template block<short_copy>(out, out - offset);
      in += format::short_tag_size;
    } else {
      const bool is_long = length == format::min_long_match;
      if (is_long) length += in[2];
      if (static_cast<std::size_t>(cursor.out_end - out) < length + max_overrun) [[unlikely]]
        break;
      simd::prefetch<128>(out, ahead);
      if (length > 128) simd::prefetch<192>(out, ahead + 128);
      copy_match<Copy>(out, offset, length);
      in += is_long ? format::long_tag_size : format::short_tag_size;
    }
    out += length;
    control >>= 1U;
  }
  cursor.in = in;
  cursor.out = out;
  cursor.control.bits = control;
  return stopped;
}

}  // namespace pglz::decode

// Runs the active kernel where it can, and the careful loop around it.
#pragma once

#include <algorithm>
#include <cassert>

#include "decode/careful.hpp"
#include "decode/cursor.hpp"
#include "decode/kernels.hpp"
#include "pglz/bytes.hpp"
#include "pglz/result.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

[[gnu::always_inline]] inline void run_kernel(Cursor& cursor) {
  if (cursor.in_end - cursor.in < min_kernel_input) return;
  // A value of a few kilobytes is over before the CPU's own prefetching has caught on.
  simd::prefetch<StepBatch::max_input>(cursor.in, simd::cache_line);
  active_functions().decode(cursor);
}

/// Decodes until the input ends or the output is full, from wherever the cursor was left. Bytes
/// between the new `out` and `out_end` are unspecified.
inline Status advance(Cursor& cursor) {
  assert(cursor.in <= cursor.in_end && cursor.history <= cursor.out &&
         cursor.out <= cursor.out_end);
  // A match that is still pending after this has filled the output, and so ends both loops.
  if (cursor.pending.length != 0) continue_match(cursor);
  run_kernel(cursor);
  return decode_carefully(cursor);
}

/// With this much room after the wanted bytes, no match has to be copied exactly.
inline constexpr std::size_t useful_spare = 384;

/// A cursor for the first `size` bytes of a value, where the rest of `room` may be overwritten.
[[gnu::always_inline]] inline Cursor cursor_for_start(ConstBytes stream, MutableBytes room,
                                                      std::size_t size) {
  assert(size <= room.size());
  return {.in = stream.data(),
          .in_end = stream.data() + stream.size(),
          .history = room.data(),
          .out = room.data(),
          .out_end = room.data() + room.size(),
          .spare = static_cast<std::ptrdiff_t>(room.size() - size)};
}

/// Takes such a cursor on to the wanted size, and gives the result of decompress_prefix().
inline Result finish_start(ConstBytes stream, Cursor cursor) {
  run_kernel(cursor);
  cursor.out_end -= cursor.spare;
  const Status status = cursor.out < cursor.out_end ? decode_carefully(cursor) : Status::ok;
  const auto size = static_cast<std::size_t>(std::min(cursor.out, cursor.out_end) - cursor.history);
  if (status == Status::ok) return {.size = size};
  return {status, size, static_cast<std::size_t>(cursor.in - stream.data())};
}

}  // namespace pglz::decode

// Runs the active kernel where it can, and the careful loop around it.
#pragma once

#include <cassert>

#include "decode/careful.hpp"
#include "decode/cursor.hpp"
#include "decode/kernels.hpp"
#include "pglz/bytes.hpp"
#include "pglz/result.hpp"
#include "simd/prefetch.hpp"

namespace pglz::decode {

/// Decodes until the input ends or the output is full, from wherever the cursor was left. Bytes
/// between the new `out` and `out_end` are unspecified.
inline Status advance(Cursor& cursor) {
  assert(cursor.in <= cursor.in_end && cursor.history <= cursor.out &&
         cursor.out <= cursor.out_end);
  // A match that is still pending after this has filled the output, and so ends both loops.
  if (cursor.pending.length != 0) continue_match(cursor);
  if (cursor.in_end - cursor.in >= min_kernel_input) active_functions().decode(cursor);
  return decode_carefully(cursor);
}

/// With this much room after the wanted bytes, no match has to be copied exactly.
inline constexpr std::size_t useful_spare = 384;

/// As decompress_prefix() for the first `size` bytes, where the rest of `room` may be overwritten.
[[gnu::always_inline]] inline Result decode_start(ConstBytes stream, MutableBytes room,
                                                  std::size_t size) {
  assert(size <= room.size());
  // A short read would otherwise wait for its cache lines one after another.
  simd::prefetch<128>(stream.data(), 64);
  Cursor cursor{.in = stream.data(),
                .in_end = stream.data() + stream.size(),
                .history = room.data(),
                .out = room.data(),
                .out_end = room.data() + room.size(),
                .spare = static_cast<std::ptrdiff_t>(room.size() - size)};
  if (cursor.in_end - cursor.in >= min_kernel_input) active_functions().decode(cursor);
  cursor.out_end = room.data() + size;
  if (cursor.out >= cursor.out_end) return {.size = size};
  const Status status = decode_carefully(cursor);
  size = static_cast<std::size_t>(cursor.out - room.data());
  if (status == Status::ok) return {.size = size};
  return {status, size, static_cast<std::size_t>(cursor.in - stream.data())};
}

}  // namespace pglz::decode

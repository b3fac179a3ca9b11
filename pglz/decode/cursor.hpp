// Where a decoder stands in its input and its output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/control.hpp"

namespace pglz::decode {

/// The part of a match that found no room in the output.
struct PendingMatch {
  std::size_t offset = 0;
  std::size_t length = 0;
};

/// What the last stretch of the stream was like. It affects only speed. The first guess is text.
struct Trend {
  std::uint64_t input = 1;
  std::uint64_t output = 2;
  bool many_long_tags = false;
};

/// The first guess if the sizes of the whole are known. Long tags usually abound in a stream that
/// is a quarter of its value or less.
constexpr Trend overall_trend(std::size_t stream_size, std::size_t raw_size) {
  return {stream_size, raw_size, raw_size / 4 >= stream_size};
}

/// Far enough ahead for memory to answer in time.
inline constexpr std::uintptr_t usual_prefetch_distance = 2048;

struct Cursor {
  const std::uint8_t* in = nullptr;
  const std::uint8_t* in_end = nullptr;
  /// The oldest byte that a match may copy. All of [history, out) is decoded output.
  const std::uint8_t* history = nullptr;
  std::uint8_t* out = nullptr;
  std::uint8_t* out_end = nullptr;
  format::ControlBits control{};
  PendingMatch pending{};
  Trend trend{};
  /// Added to `out`, the address that the fast loops prefetch.
  std::uintptr_t prefetch_ahead = usual_prefetch_distance;
};

}  // namespace pglz::decode

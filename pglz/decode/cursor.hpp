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

/// What the last stretch of the stream was like. It affects only speed.
struct Trend {
  std::size_t input = 0;  ///< 0 before the first stretch.
  std::size_t output = 0;
  bool many_long_tags = false;
};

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
};

}  // namespace pglz::decode

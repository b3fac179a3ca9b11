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

/// Guesses whether the next stretch of a stream has so many long tags that betting against them
/// won't pay. A wrong "no" costs much more than a wrong "yes", so it is slow to say "no".
class LongTagForecast {
 public:
  constexpr explicit LongTagForecast(bool many = false) : doubts_left_(many ? patience : 0) {}

  [[nodiscard, gnu::always_inline]] constexpr bool many() const { return doubts_left_ != 0; }

  [[gnu::always_inline]] constexpr void learn(std::size_t long_tags, std::size_t input_size) {
    if (long_tags * input_per_long_tag > input_size) {
      doubts_left_ = patience;
    } else if (many()) {
      --doubts_left_;
    }
  }

 private:
  /// The two ways cost the same when about one group in six has a long tag.
  static constexpr std::size_t input_per_long_tag = 64;
  /// It takes this many stretches in a row with fewer.
  static constexpr unsigned patience = 2;

  unsigned doubts_left_;
};

/// What the last stretch of the stream was like. It affects only speed. The first guess is JSON,
/// since the loops for that lose less on prose than the other way round.
struct Trend {
  std::uint64_t input = 1;
  std::uint64_t output = 3;
  LongTagForecast long_tags{true};
  /// The steps alternate between two lengths, as in a heap page, so branches are predictable.
  bool is_periodic = false;
};

/// The first guess if the sizes of the whole are known. Without long tags, a value is seldom more
/// than 2.25 times its stream.
constexpr Trend overall_trend(std::size_t stream_size, std::size_t raw_size) {
  return {stream_size, raw_size, LongTagForecast(raw_size / 9 >= stream_size / 4)};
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
  /// So many bytes before `out_end` aren't wanted. A fast loop may stop anywhere among them.
  std::ptrdiff_t spare = 0;
  format::ControlBits control{};
  PendingMatch pending{};
  Trend trend{};
  /// Added to `out`, the address that the fast loops prefetch.
  std::uintptr_t prefetch_ahead = usual_prefetch_distance;
};

}  // namespace pglz::decode

// Reading part of a value without decoding the rest.
//
// A slice is cut from all that the stream's items produce, and is shorter than asked only where
// that ends. It reports the damage that it meets, but doesn't look at the whole stream: see
// docs/slices.md. After a failure `size` is 0 and the output is unspecified.
#pragma once

#include <algorithm>
#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/index.hpp"
#include "pglz/result.hpp"
#include "pglz/source.hpp"

namespace pglz {

struct ReadOptions {
  /// The raw size, if the stream is whole and exact. A slice is then sought from the nearer end.
  std::size_t raw_size = unknown_size;
  /// An index of this stream. Its raw size then counts, and not the one above.
  const SeekIndex* index = nullptr;
  /// Working memory, of any alignment. If empty, the read may allocate slice_scratch_size() bytes.
  /// With less than that, or if allocation fails, it may be slower, and is still right.
  MutableBytes scratch{};
  Cancel cancel{};
};

/// The most scratch memory that a read of this stream can use: under 256 KB plus 2% of it.
LIBPGLZ_API std::size_t slice_scratch_size(std::size_t stream_size) noexcept;

/// Reads up to `output.size()` bytes, starting at `offset`. One beyond the end gives none.
LIBPGLZ_API Result decompress_slice(const Source& stream, std::size_t offset, MutableBytes output,
                                    const ReadOptions& options = {}) noexcept;

/// Reads the last `output.size()` bytes, or all if there are fewer, to the start of `output`.
/// `stream` must end where the whole stream ends.
LIBPGLZ_API Result decompress_suffix(const Source& stream, MutableBytes output,
                                     const ReadOptions& options = {}) noexcept;

/// A place between two bytes of a value. One beyond either end means that end.
struct Place {
  std::size_t distance = 0;
  bool counted_from_end = false;
};

constexpr Place from_start(std::size_t distance) noexcept {
  return {distance, false};
}

constexpr Place from_end(std::size_t distance) noexcept {
  return {distance, true};
}

/// A part of a value, counted from its start.
struct ByteRange {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// The bytes between `begin` and `end` in a value of `raw_size` bytes, or the first `max_size` of
/// them; none if `end` comes first. The result always lies within the value.
constexpr ByteRange locate(Place begin, Place end, std::size_t raw_size,
                           std::size_t max_size = unknown_size) noexcept {
  const auto offset_of = [raw_size](Place place) {
    const std::size_t distance = std::min(place.distance, raw_size);
    return place.counted_from_end ? raw_size - distance : distance;
  };
  const std::size_t offset = offset_of(begin);
  return {offset, std::min(max_size, std::max(offset, offset_of(end)) - offset)};
}

/// Reads the bytes between `begin` and `end`, or the first `output.size()` of them; none if `end`
/// comes first.
LIBPGLZ_API Result decompress_range(const Source& stream, Place begin, Place end,
                                    MutableBytes output, const ReadOptions& options = {}) noexcept;

}  // namespace pglz

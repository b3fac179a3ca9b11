// What a kernel provides, and the one that is active.
#pragma once

#include <cstddef>
#include <cstdint>

#include "decode/batch.hpp"
#include "decode/cursor.hpp"
#include "simd/kernel.hpp"

namespace pglz::decode {

struct KernelFunctions {
  /// Decodes as far as wide copies safely go, and leaves the ends of the buffers and any bad tag to
  /// the careful loop.
  void (*decode)(Cursor& cursor);

  /// These two take the groups that start in [in, stop). That is at most StepBatch::max_input
  /// bytes, and StepBatch::read_margin more must be readable. `many_long_tags` is a hint that
  /// affects only speed.
  Extent (*measure)(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags);
  void (*parse)(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                StepBatch& batch);

  /// For each of map_size positions, the size of the group that would start there.
  /// StepBatch::read_margin more bytes must be readable.
  static constexpr std::size_t map_size = 128;
  void (*map_sizes)(const std::uint8_t* in, std::uint8_t* sizes);
};

/// With less input than this, calling a kernel costs more than it saves.
inline constexpr std::ptrdiff_t min_kernel_input = 16;

inline const KernelFunctions& active_functions() {
  return simd::active_kernel().decoder;
}

}  // namespace pglz::decode

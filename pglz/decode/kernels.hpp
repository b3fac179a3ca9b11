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

  /// These two take the groups that start in [in, stop). That is at most Batch::max_input bytes,
  /// and Batch::read_margin more must be readable. `many_long_tags` is a hint that affects only
  /// speed.
  Extent (*measure)(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags);
  void (*parse)(const std::uint8_t* in, const std::uint8_t* stop, bool many_long_tags,
                Batch& batch);
};

extern const KernelFunctions careful_kernel;
extern const KernelFunctions portable_kernel;
extern const KernelFunctions ssse3_kernel;
extern const KernelFunctions avx2_kernel;
extern const KernelFunctions neon_kernel;

/// With less input than this, calling a kernel costs more than it saves.
inline constexpr std::ptrdiff_t min_kernel_input = 16;

inline const KernelFunctions& active_functions() {
  switch (simd::active_kernel()) {
    case simd::Kernel::careful:
      return careful_kernel;
#if defined(PGLZ_X86_KERNELS)
    case simd::Kernel::ssse3:
      return ssse3_kernel;
    case simd::Kernel::avx2:
      return avx2_kernel;
#elif defined(PGLZ_NEON_KERNEL)
    case simd::Kernel::neon:
      return neon_kernel;
#endif
    default:
      return portable_kernel;
  }
}

}  // namespace pglz::decode

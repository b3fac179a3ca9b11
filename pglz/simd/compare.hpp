// Comparisons for the compressor, in plain integers and in vectors. Both give the same answers.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#if defined(PGLZ_X86_KERNELS) || defined(PGLZ_NEON_KERNEL)
#include <xsimd/xsimd.hpp>
#endif
#if defined(PGLZ_X86_KERNELS)
#include <immintrin.h>
#endif

#include "format/memory.hpp"

namespace pglz::simd {

struct WordCompare {
  static constexpr std::size_t width = sizeof(std::uint64_t);

  /// Reads `width` bytes of each. Returns 0 if they agree, or else something for equal_bytes().
  [[gnu::always_inline]] static std::uint64_t difference(const std::uint8_t* left,
                                                         const std::uint8_t* right) {
    return format::load<std::uint64_t>(left) ^ format::load<std::uint64_t>(right);
  }

  /// How many leading bytes agree.
  [[gnu::always_inline]] static std::size_t equal_bytes(std::uint64_t difference) {
    return static_cast<unsigned>(std::countr_zero(difference)) / 8;
  }

  /// One bit for each of 8 values, lowest first: whether it lies in 1 to `last`.
  [[gnu::always_inline]] static std::uint8_t in_range(const std::uint32_t* values,
                                                      std::uint32_t last) {
    unsigned bits = 0;
    for (unsigned i = 0; i < 8; ++i) bits |= (values[i] - 1 < last ? 1U : 0U) << i;
    return static_cast<std::uint8_t>(bits);
  }
};

#if defined(PGLZ_X86_KERNELS) || defined(PGLZ_NEON_KERNEL)

template <class Arch>
class VectorCompare {
  using Bytes = xsimd::batch<std::uint8_t, Arch>;
  using Values = xsimd::batch<std::int32_t, Arch>;

 public:
  static constexpr std::size_t width = Bytes::size;

  // xsimd has no mask() before version 9, so lanes become bits by hand.
  [[gnu::always_inline]] static auto difference(const std::uint8_t* left,
                                                const std::uint8_t* right) {
    const auto equal = Bytes::load_unaligned(left) == Bytes::load_unaligned(right);
#if defined(PGLZ_NEON_KERNEL)
    const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(equal), 4);
    return ~vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
#else
    // Subtracting all ones leaves a lowest set bit just where the first zero was.
    if constexpr (width == 32) {
      return static_cast<std::uint32_t>(_mm256_movemask_epi8(equal)) + 1;
    } else {
      return static_cast<std::uint32_t>(_mm_movemask_epi8(equal)) - UINT16_MAX;
    }
#endif
  }

  template <class Difference>
  [[gnu::always_inline]] static std::size_t equal_bytes(Difference difference) {
#if defined(PGLZ_NEON_KERNEL)
    return static_cast<unsigned>(std::countr_zero(difference)) / 4;
#else
    if constexpr (width == 32) {
      return _tzcnt_u32(difference);
    } else {
      return static_cast<unsigned>(__builtin_ctz(difference | 1U << width));
    }
#endif
  }

  [[gnu::always_inline]] static std::uint8_t in_range(const std::uint32_t* values,
                                                      std::uint32_t last) {
    // x86 compares only signed numbers, so move the range to the very bottom of those.
    const Values to_bottom(INT32_MAX);
    const Values bound(INT32_MIN + static_cast<std::int32_t>(last));
    unsigned bits = 0;
    for (std::size_t i = 0; i < 8; i += Values::size) {
      const auto some = Values::load_unaligned(reinterpret_cast<const std::int32_t*>(values + i));
      bits |= lane_bits(some + to_bottom < bound) << i;
    }
    return static_cast<std::uint8_t>(bits);
  }

 private:
  [[gnu::always_inline]] static unsigned lane_bits(typename Values::batch_bool_type lanes) {
#if defined(PGLZ_NEON_KERNEL)
    return vaddvq_u32(vandq_u32(lanes, uint32x4_t{1, 2, 4, 8}));
#else
    if constexpr (width == 32) {
      return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(lanes)));
    } else {
      return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(lanes)));
    }
#endif
  }
};

#endif

/// The widest comparison that every CPU of this build's architecture has.
#if defined(PGLZ_X86_KERNELS)
using BaselineCompare = VectorCompare<xsimd::sse2>;
#elif defined(PGLZ_NEON_KERNEL)
using BaselineCompare = VectorCompare<xsimd::neon64>;
#else
using BaselineCompare = WordCompare;
#endif

inline constexpr std::size_t max_compare_width = 32;

}  // namespace pglz::simd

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

  /// How many leading bytes agree. Reads `width` bytes of each.
  [[gnu::always_inline]] static std::size_t equal_bytes(const std::uint8_t* left,
                                                        const std::uint8_t* right) {
    const auto difference = format::load<std::uint64_t>(left) ^ format::load<std::uint64_t>(right);
    return static_cast<unsigned>(std::countr_zero(difference)) / 8;
  }

  /// One bit for each of 8 values, lowest first: whether it is less than `bound`.
  [[gnu::always_inline]] static std::uint8_t below(const std::uint32_t* values,
                                                   std::uint32_t bound) {
    unsigned bits = 0;
    for (unsigned i = 0; i < 8; ++i) bits |= (values[i] < bound ? 1U : 0U) << i;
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

  [[gnu::always_inline]] static std::size_t equal_bytes(const std::uint8_t* left,
                                                        const std::uint8_t* right) {
    return leading_true(Bytes::load_unaligned(left) == Bytes::load_unaligned(right));
  }

  [[gnu::always_inline]] static std::uint8_t below(const std::uint32_t* values,
                                                   std::uint32_t bound) {
    // x86 compares only signed numbers; flipping the top bits makes that an unsigned comparison.
    const Values top_bit(INT32_MIN);
    const Values flipped_bound = Values(static_cast<std::int32_t>(bound)) ^ top_bit;
    unsigned bits = 0;
    for (std::size_t i = 0; i < 8; i += Values::size) {
      const auto some = Values::load_unaligned(reinterpret_cast<const std::int32_t*>(values + i));
      bits |= lane_bits((some ^ top_bit) < flipped_bound) << i;
    }
    return static_cast<std::uint8_t>(bits);
  }

 private:
  // xsimd has no mask() before version 9.
#if defined(PGLZ_X86_KERNELS)
  [[gnu::always_inline]] static std::size_t leading_true(typename Bytes::batch_bool_type lanes) {
    if constexpr (width == 32) {
      return _tzcnt_u32(~static_cast<unsigned>(_mm256_movemask_epi8(lanes)));
    } else {
      const unsigned unequal = ~static_cast<unsigned>(_mm_movemask_epi8(lanes));
      return static_cast<unsigned>(__builtin_ctz(unequal));
    }
  }

  [[gnu::always_inline]] static unsigned lane_bits(typename Values::batch_bool_type lanes) {
    if constexpr (width == 32) {
      return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(lanes)));
    } else {
      return static_cast<unsigned>(_mm_movemask_ps(_mm_castsi128_ps(lanes)));
    }
  }
#else
  [[gnu::always_inline]] static std::size_t leading_true(typename Bytes::batch_bool_type lanes) {
    const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(lanes), 4);
    const std::uint64_t unequal = ~vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    return static_cast<unsigned>(std::countr_zero(unequal)) / 4;
  }

  [[gnu::always_inline]] static unsigned lane_bits(typename Values::batch_bool_type lanes) {
    return vaddvq_u32(vandq_u32(lanes, uint32x4_t{1, 2, 4, 8}));
  }
#endif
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

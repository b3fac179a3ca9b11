// What the CPU can do, as far as the kernels care.
#pragma once

namespace pglz::simd {

/// A set of the bits below.
using CpuTraits = unsigned;

inline constexpr CpuTraits any_cpu = 0;
inline constexpr CpuTraits has_ssse3 = 1U << 0U;
/// With BMI1, BMI2 and POPCNT.
inline constexpr CpuTraits has_avx2 = 1U << 1U;
/// With AVX-512 F, BW, VL and VBMI.
inline constexpr CpuTraits has_vbmi2 = 1U << 2U;

/// An instruction set counts only if the operating system saves its registers.
CpuTraits cpu_traits();

}  // namespace pglz::simd

#include "simd/cpu.hpp"

#if defined(PGLZ_X86_KERNELS)
#include <cpuid.h>

#include <atomic>
#endif

namespace pglz::simd {

#if defined(PGLZ_X86_KERNELS)
namespace {

// Neither xsimd's detection nor the compiler's will do. Before version 14, xsimd reports AVX2 where
// the system has turned it off. __builtin_cpu_supports needs a symbol of libgcc that can't be
// linked into a shared library on musl.

struct CpuidLeaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;

  /// All zeros if the CPU has no such leaf.
  explicit CpuidLeaf(unsigned number) { __get_cpuid_count(number, 0, &eax, &ebx, &ecx, &edx); }
};

bool has_all(unsigned bits, unsigned wanted) {
  return (bits & wanted) == wanted;
}

/// The register sets that the operating system saves: the low half of XCR0.
unsigned saved_registers(const CpuidLeaf& basic) {
  if (!has_all(basic.ecx, bit_OSXSAVE)) return 0;
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
}

CpuTraits detect() {
  constexpr unsigned xmm_and_ymm = 0x06;
  constexpr unsigned masks_and_zmm = 0xe0;
  const CpuidLeaf basic(1);
  const CpuidLeaf extended(7);
  const unsigned saved = saved_registers(basic);

  CpuTraits traits = any_cpu;
  if (has_all(basic.ecx, bit_SSSE3)) traits |= has_ssse3;
  if (has_all(saved, xmm_and_ymm) && has_all(basic.ecx, bit_AVX | bit_POPCNT) &&
      has_all(extended.ebx, bit_AVX2 | bit_BMI | bit_BMI2)) {
    traits |= has_avx2;
  }
  if (has_all(saved, masks_and_zmm) &&
      has_all(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
      has_all(extended.ecx, bit_AVX512VBMI | bit_AVX512VBMI2)) {
    traits |= has_vbmi2;
  }
  return traits;
}

}  // namespace

CpuTraits cpu_traits() {
  // In a virtual machine each CPUID takes microseconds.
  constexpr CpuTraits undetected = ~any_cpu;
  static constinit std::atomic<CpuTraits> traits{undetected};
  if (traits.load(std::memory_order_relaxed) == undetected) traits = detect();
  return traits.load(std::memory_order_relaxed);
}

#else

CpuTraits cpu_traits() {
  return any_cpu;
}

#endif

}  // namespace pglz::simd

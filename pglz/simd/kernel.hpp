// The choice of kernel: the library's only mutable global state.
#pragma once

#include <atomic>

namespace pglz::simd {

/// Slowest first. A CPU that runs one of these runs all before it.
enum class Kernel : int {
  careful,   ///< The specification: no wide copies, no vectors.
  portable,  ///< Plain C++ with wide copies, for any CPU.
#if defined(PGLZ_X86_KERNELS)
  ssse3,
  avx2,  ///< With BMI1, BMI2 and POPCNT.
#elif defined(PGLZ_NEON_KERNEL)
  neon,
#endif
  undetected,
};

extern std::atomic<Kernel> chosen_kernel;

/// Settles on the fastest kernel that this CPU runs, unless one has been chosen meanwhile.
Kernel choose_default_kernel();

inline Kernel active_kernel() {
  const Kernel kernel = chosen_kernel.load(std::memory_order_relaxed);
  return kernel == Kernel::undetected ? choose_default_kernel() : kernel;
}

}  // namespace pglz::simd

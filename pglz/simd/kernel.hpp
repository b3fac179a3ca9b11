// A kernel is the hot loops of the library, built for one instruction set.
// kernel.cpp lists them all. The choice among them is the library's only mutable global state.
#pragma once

#include <atomic>

#include "simd/cpu.hpp"

namespace pglz::decode {
struct KernelFunctions;
}

namespace pglz::simd {

/// Which vectors the compressor, the routines on text and the printer of jsonb compare bytes with.
/// A kernel only names them, so that a program links only those of the three that it calls.
enum class Comparer { word, baseline, avx2 };

struct Kernel {
  const char* name;
  CpuTraits needs;
  const decode::KernelFunctions& decoder;
  Comparer comparer;
};

/// Null until the first use.
extern std::atomic<const Kernel*> chosen_kernel;

/// Settles on the fastest kernel that this CPU runs, unless one has been chosen meanwhile.
const Kernel& choose_default_kernel();

inline const Kernel& active_kernel() {
  const Kernel* const kernel = chosen_kernel.load(std::memory_order_relaxed);
  return kernel != nullptr ? *kernel : choose_default_kernel();
}

}  // namespace pglz::simd

// A kernel is the hot loops of the decoder and the compressor, built for one instruction set.
// kernel.cpp lists them all. The choice among them is the library's only mutable global state.
#pragma once

#include <atomic>

#include "simd/cpu.hpp"

namespace pglz::decode {
struct KernelFunctions;
}

namespace pglz::simd {

/// How the compressor compares bytes. A kernel only names it, so that a program that never
/// compresses doesn't link the compressor.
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

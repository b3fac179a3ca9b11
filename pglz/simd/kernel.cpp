#include "simd/kernel.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "pglz/runtime.hpp"

namespace pglz {

// Each of these is defined in a file that is compiled for its instruction set.
namespace decode {
extern const KernelFunctions careful_kernel, portable_kernel, avx2_kernel, vbmi2_kernel,
    neon_kernel;
}

namespace simd {
namespace {

/// Slowest first. A kernel is offered only if the CPU also runs all before it.
constexpr std::array all_kernels = {
    Kernel{"careful", any_cpu, decode::careful_kernel, Comparer::word},
    Kernel{"portable", any_cpu, decode::portable_kernel, Comparer::word},
#if defined(PGLZ_X86_KERNELS)
    // With these vectors, batches decode no faster than the item loop.
    Kernel{"ssse3", has_ssse3, decode::portable_kernel, Comparer::baseline},
    Kernel{"avx2", has_avx2, decode::avx2_kernel, Comparer::avx2},
    Kernel{"vbmi2", has_vbmi2, decode::vbmi2_kernel, Comparer::avx2},
#elif defined(PGLZ_NEON_KERNEL)
    Kernel{"neon", any_cpu, decode::neon_kernel, Comparer::baseline},
#endif
};

constexpr auto kernel_names = [] {
  std::array<const char*, all_kernels.size()> names{};
  std::transform(all_kernels.begin(), all_kernels.end(), names.begin(),
                 [](const Kernel& kernel) { return kernel.name; });
  return names;
}();

std::span<const Kernel> runnable_kernels() {
  const auto runs = [](const Kernel& kernel) { return (kernel.needs & ~cpu_traits()) == 0; };
  return {all_kernels.begin(), std::find_if_not(all_kernels.begin(), all_kernels.end(), runs)};
}

}  // namespace

constinit std::atomic<const Kernel*> chosen_kernel{nullptr};

const Kernel& choose_default_kernel() {
  const Kernel* chosen = nullptr;
  const Kernel& fastest = runnable_kernels().back();
  return chosen_kernel.compare_exchange_strong(chosen, &fastest) ? fastest : *chosen;
}

}  // namespace simd

std::span<const char* const> kernels() noexcept {
  return {simd::kernel_names.data(), simd::runnable_kernels().size()};
}

const char* current_kernel() noexcept {
  return simd::active_kernel().name;
}

bool select_kernel(std::string_view name) noexcept {
  for (const simd::Kernel& kernel : simd::runnable_kernels()) {
    if (name == kernel.name) {
      simd::chosen_kernel = &kernel;
      return true;
    }
  }
  return false;
}

}  // namespace pglz

#include "simd/kernel.hpp"

#include <array>
#include <cstddef>

#include "pglz/runtime.hpp"

namespace pglz {
namespace simd {
namespace {

constexpr std::array<const char*, static_cast<std::size_t>(Kernel::undetected)> kernel_names = {
    "careful",
    "portable",
#if defined(PGLZ_X86_KERNELS)
    "ssse3",
    "avx2",
#elif defined(PGLZ_NEON_KERNEL)
    "neon",
#endif
};

Kernel fastest_kernel() {
#if defined(PGLZ_X86_KERNELS)
  // Not xsimd's detection: before version 14 it reports AVX2 where the system has turned it off.
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("ssse3")) return Kernel::portable;
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  return has_avx2 ? Kernel::avx2 : Kernel::ssse3;
#elif defined(PGLZ_NEON_KERNEL)
  return Kernel::neon;
#else
  return Kernel::portable;
#endif
}

}  // namespace

constinit std::atomic<Kernel> chosen_kernel{Kernel::undetected};

Kernel choose_default_kernel() {
  Kernel chosen = Kernel::undetected;
  const Kernel fastest = fastest_kernel();
  return chosen_kernel.compare_exchange_strong(chosen, fastest) ? fastest : chosen;
}

}  // namespace simd

std::span<const char* const> kernels() noexcept {
  return {simd::kernel_names.data(), static_cast<std::size_t>(simd::fastest_kernel()) + 1};
}

const char* current_kernel() noexcept {
  return simd::kernel_names[static_cast<std::size_t>(simd::active_kernel())];
}

bool select_kernel(std::string_view name) noexcept {
  const auto names = kernels();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) {
      simd::chosen_kernel = static_cast<simd::Kernel>(i);
      return true;
    }
  }
  return false;
}

}  // namespace pglz

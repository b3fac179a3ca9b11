#include "support/tested_kernels.hpp"

#include "pglz/runtime.hpp"
#include "simd/kernel.hpp"

namespace pglz::test {

#if defined(PGLZ_EMULATED_VBMI2)
extern const decode::KernelFunctions emulated_vbmi2_decoder;

namespace {

constexpr simd::Kernel emulated_vbmi2{"vbmi2, emulated", simd::has_avx2, emulated_vbmi2_decoder,
                                      simd::Comparer::avx2};

}  // namespace
#endif

const std::vector<std::string>& tested_kernels() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> names(kernels().begin(), kernels().end());
#if defined(PGLZ_EMULATED_VBMI2)
    if (names.back() == "avx2") names.insert(names.end() - 1, emulated_vbmi2.name);
#endif
    return names;
  }();
  return all;
}

bool select_tested_kernel(const std::string& name) {
#if defined(PGLZ_EMULATED_VBMI2)
  if (name == emulated_vbmi2.name) {
    simd::chosen_kernel = &emulated_vbmi2;
    return true;
  }
#endif
  return select_kernel(name);
}

}  // namespace pglz::test

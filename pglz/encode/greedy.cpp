#include "encode/greedy.hpp"

#include "encode/greedy_kernel.hpp"
#include "simd/compare.hpp"
#include "simd/kernel.hpp"

namespace pglz::encode {

const GreedyKernel& active_greedy_kernel() {
  const simd::Kernel kernel = simd::active_kernel();
#if defined(PGLZ_X86_KERNELS)
  if (kernel == simd::Kernel::avx2) return avx2_greedy_kernel;
#endif
  return kernel <= simd::Kernel::portable ? greedy_kernel<simd::WordCompare>
                                          : greedy_kernel<simd::BaselineCompare>;
}

}  // namespace pglz::encode

#include "encode/greedy.hpp"

#include "encode/greedy_kernel.hpp"
#include "simd/compare.hpp"
#include "simd/kernel.hpp"

namespace pglz::encode {

const GreedyKernel& active_greedy_kernel() {
  const simd::Comparer comparer = simd::active_kernel().comparer;
#if defined(PGLZ_X86_KERNELS)
  if (comparer == simd::Comparer::avx2) return avx2_greedy_kernel;
#endif
  return comparer == simd::Comparer::word ? greedy_kernel<simd::WordCompare>
                                          : greedy_kernel<simd::BaselineCompare>;
}

}  // namespace pglz::encode

#include "encode/greedy_kernel.hpp"
#include "simd/compare.hpp"

namespace pglz::encode {

constinit const GreedyKernel avx2_greedy_kernel = greedy_kernel<simd::VectorCompare<xsimd::avx2>>;

}  // namespace pglz::encode

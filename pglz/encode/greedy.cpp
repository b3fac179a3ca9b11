#include "encode/greedy.hpp"

#include "encode/greedy_kernel.hpp"
#include "simd/compare.hpp"
#include "simd/kernel.hpp"

namespace pglz::encode {

extern constinit const GreedyKernel word_greedy_kernel = greedy_kernel<simd::WordCompare>;
extern constinit const GreedyKernel baseline_greedy_kernel = greedy_kernel<simd::BaselineCompare>;

const GreedyKernel& active_greedy_kernel() {
  return simd::active_kernel().encoder;
}

}  // namespace pglz::encode

#include "encode/greedy_kernel.hpp"
#include "simd/compare.hpp"

namespace pglz::encode {
namespace {

/// A type of this file's own keeps every function that is built for AVX2 private to it.
struct Avx2Compare : simd::VectorCompare<xsimd::avx2> {};

}  // namespace

constinit const GreedyKernel avx2_greedy_kernel = greedy_kernel<Avx2Compare>;

}  // namespace pglz::encode

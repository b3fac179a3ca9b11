#include "decode/vector_kernel.hpp"
#include "simd/neon.hpp"

namespace pglz::decode {

extern constinit const KernelFunctions neon_kernel = VectorKernel<simd::Neon>::functions();

}  // namespace pglz::decode

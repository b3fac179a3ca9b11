#include "decode/vector_kernel.hpp"
#include "simd/x86.hpp"

namespace pglz::decode {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Avx2Isa : simd::Avx2 {};

}  // namespace

extern constinit const KernelFunctions avx2_kernel = VectorKernel<Avx2Isa>::functions();

}  // namespace pglz::decode

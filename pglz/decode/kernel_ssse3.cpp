#include "decode/vector_kernel.hpp"
#include "simd/x86.hpp"

namespace pglz::decode {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Ssse3Isa : simd::Sse<xsimd::ssse3> {};

}  // namespace

extern constinit const KernelFunctions ssse3_kernel = VectorKernel<Ssse3Isa>::functions();

}  // namespace pglz::decode

// The AVX2 kernel, but for how it finds the items.
#include <immintrin.h>

#include "decode/parse_vbmi2.hpp"
#include "decode/vector_kernel.hpp"
#include "simd/x86.hpp"

namespace pglz::decode {
namespace {

/// A type of this file's own keeps every instantiation out of the linker's sight.
struct Vbmi2Isa : simd::Avx2 {};

}  // namespace

extern constinit const KernelFunctions vbmi2_kernel =
    VectorKernel<Vbmi2Isa, Vbmi2Parser<Vbmi2Isa>, Vbmi2Meter<Vbmi2Isa>>::functions();

}  // namespace pglz::decode

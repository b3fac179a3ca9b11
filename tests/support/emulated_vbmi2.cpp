// The vbmi2 kernel for a CPU that has only AVX2: the same source, on SIMDe's intrinsics.
#include "decode/vector_kernel.hpp"
#include "simd/x86.hpp"

// From here on, the names of AVX-512's intrinsics stand for SIMDe's functions.
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

namespace {

/// SIMDe 0.7 lacks these two.
__m512i compress_bytes(std::uint64_t mask, __m512i bytes) {
  std::uint8_t from[sizeof bytes];
  std::uint8_t to[sizeof bytes] = {};
  std::memcpy(from, &bytes, sizeof bytes);
  for (std::size_t count = 0; mask != 0; mask &= mask - 1)
    to[count++] = from[__builtin_ctzll(mask)];
  std::memcpy(&bytes, to, sizeof bytes);
  return bytes;
}

__m512i shift_quadwords_left(std::uint8_t mask, __m512i quadwords, unsigned bits) {
  return simde_mm512_maskz_mov_epi64(mask, simde_mm512_slli_epi64(quadwords, bits));
}

struct EmulatedIsa : pglz::simd::Avx2 {};

}  // namespace

#undef _mm512_maskz_compress_epi8
#define _mm512_maskz_compress_epi8 compress_bytes
#undef _mm512_maskz_slli_epi64
#define _mm512_maskz_slli_epi64 shift_quadwords_left

#include "decode/parse_vbmi2.hpp"

namespace pglz::test {

extern constinit const decode::KernelFunctions emulated_vbmi2_decoder =
    decode::VectorKernel<EmulatedIsa, decode::Vbmi2Parser<EmulatedIsa>>::functions();

}  // namespace pglz::test

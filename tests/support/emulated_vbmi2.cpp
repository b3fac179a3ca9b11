// The vbmi2 kernel for a CPU that has only AVX2: the same source, on SIMDe's intrinsics.
#include <array>
#include <bit>

#include "decode/vector_kernel.hpp"
#include "simd/x86.hpp"

// From here on, the names of AVX-512's intrinsics stand for SIMDe's functions.
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

namespace {

// SIMDe 0.7 lacks what follows.

template <class Lane, class Vector>
auto lanes_of(Vector vector) {
  return std::bit_cast<std::array<Lane, sizeof vector / sizeof(Lane)>>(vector);
}

template <class Lane, class Make>
__m512i vector_of(const Make& make_lane) {
  auto lanes = lanes_of<Lane>(_mm512_setzero_si512());
  for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = make_lane(i);
  return std::bit_cast<__m512i>(lanes);
}

template <class Lane>
__m512i compress(__m512i rest, std::uint64_t mask, __m512i vector) {
  auto to = lanes_of<Lane>(rest);
  const auto from = lanes_of<Lane>(vector);
  for (std::size_t count = 0; mask != 0; mask &= mask - 1)
    to[count++] = from[std::countr_zero(mask)];
  return std::bit_cast<__m512i>(to);
}

std::uint32_t equal_words(__m512i left, __m512i right) {
  const auto differences = lanes_of<std::uint16_t>(_mm512_xor_si512(left, right));
  std::uint32_t mask = 0;
  for (std::size_t i = 0; i < differences.size(); ++i) mask |= (differences[i] == 0 ? 1U : 0U) << i;
  return mask;
}

__m512i widen_bytes(std::uint32_t mask, __m256i vector) {
  const auto bytes = lanes_of<std::uint8_t>(vector);
  return vector_of<std::uint16_t>(
      [&](std::size_t i) { return (mask >> i & 1U) != 0 ? bytes[i] : 0; });
}

__m512i load_bytes(std::uint64_t mask, const std::uint8_t* bytes) {
  return vector_of<std::uint8_t>(
      [&](std::size_t i) { return (mask >> i & 1U) != 0 ? bytes[i] : 0; });
}

__m512i shift_pairs_right(__m512i low, __m512i high, __m512i bits) {
  return vector_of<std::uint64_t>([&](std::size_t i) {
    const auto at = [i](__m512i vector) { return lanes_of<std::uint64_t>(vector)[i]; };
    const unsigned count = at(bits) % 64;
    return at(low) >> count | at(high) << 1U << (63 - count);
  });
}

struct EmulatedIsa : pglz::simd::Avx2 {};

}  // namespace

#undef _mm512_mask_compress_epi8
#define _mm512_mask_compress_epi8 compress<std::uint8_t>
#undef _mm512_mask_compress_epi16
#define _mm512_mask_compress_epi16 compress<std::uint16_t>
#undef _mm512_cmpeq_epi16_mask
#define _mm512_cmpeq_epi16_mask equal_words
#undef _mm512_maskz_cvtepu8_epi16
#define _mm512_maskz_cvtepu8_epi16 widen_bytes
#undef _mm512_maskz_loadu_epi8
#define _mm512_maskz_loadu_epi8 load_bytes
#undef _mm512_shrdv_epi64
#define _mm512_shrdv_epi64 shift_pairs_right
// Its aliases for these two take the wrong number of arguments.
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#undef _mm512_maskz_multishift_epi64_epi8
#define _mm512_maskz_multishift_epi64_epi8 simde_mm512_maskz_multishift_epi64_epi8

#include "decode/parse_vbmi2.hpp"

namespace pglz::test {

extern constinit const decode::KernelFunctions emulated_vbmi2_decoder =
    decode::VectorKernel<EmulatedIsa, decode::Vbmi2Parser<EmulatedIsa>,
                         decode::Vbmi2Meter<EmulatedIsa>>::functions();

}  // namespace pglz::test

// The vector types of the x86 kernels, and the operations that xsimd 8.1 lacks.
#pragma once

#include <immintrin.h>

#include <cstdint>
#include <cstring>
#include <xsimd/xsimd.hpp>

namespace pglz::simd {

/// `Arch` is one of xsimd's 16-byte architectures, SSSE3 or later. neon.hpp has the same members.
template <class Arch>
struct Sse {
  using Bytes = xsimd::batch<std::uint8_t, Arch>;
  using Words = xsimd::batch<std::int16_t, Arch>;
  /// The widest vectors of the instruction set.
  using WideBytes = Bytes;
  using WideWords = Words;

  /// Byte i of the result is `bytes[order[i]]`, or 0 where `order[i]` is 0xff.
  [[gnu::always_inline]] static Bytes shuffle(Bytes bytes, Bytes order) {
    return _mm_shuffle_epi8(bytes, order);
  }
  /// The same, for a wide result.
  [[gnu::always_inline]] static WideBytes spread(Bytes bytes, WideBytes order) {
    return shuffle(bytes, order);
  }
  [[gnu::always_inline]] static Words as_words(Bytes bytes) { return static_cast<__m128i>(bytes); }

  /// Bit i is set where byte i is equal.
  [[gnu::always_inline]] static std::uint32_t equal_bits(WideBytes left, WideBytes right) {
    return static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(left, right)));
  }
  /// -1 where the words are equal, else 0.
  [[gnu::always_inline]] static Words equal_words(Words left, Words right) {
    return _mm_cmpeq_epi16(left, right);
  }
  /// For a result of equal_words().
  [[gnu::always_inline]] static bool any(Words mask) { return _mm_movemask_epi8(mask) != 0; }

  /// These store the first or the last 8 bytes.
  [[gnu::always_inline]] static void store_low(void* to, Words words) {
    _mm_storel_epi64(static_cast<__m128i*>(to), words);
  }
  [[gnu::always_inline]] static void store_high(void* to, Words words) {
    const std::int64_t high = static_cast<__m128i>(words)[1];
    std::memcpy(to, &high, sizeof high);
  }
};

#if defined(__AVX2__)
struct Avx2 : Sse<xsimd::sse4_1> {
  using WideBytes = xsimd::batch<std::uint8_t, xsimd::avx2>;
  using WideWords = xsimd::batch<std::int16_t, xsimd::avx2>;

  [[gnu::always_inline]] static WideBytes spread(Bytes bytes, WideBytes order) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), order);
  }
  [[gnu::always_inline]] static std::uint32_t equal_bits(WideBytes left, WideBytes right) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(left, right)));
  }
};
#endif

}  // namespace pglz::simd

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

  /// Byte i of the result is `bytes[order[i]]`, or 0 where `order[i]` is 0x80 or more.
  [[gnu::always_inline]] static Bytes shuffle(Bytes bytes, Bytes order) {
    return _mm_shuffle_epi8(bytes, order);
  }
  /// The same, for a wide result.
  [[gnu::always_inline]] static WideBytes spread(Bytes bytes, WideBytes order) {
    return shuffle(bytes, order);
  }
  /// The same within each 16 bytes of a wide vector.
  [[gnu::always_inline]] static WideBytes shuffle_lanes(WideBytes bytes, WideBytes order) {
    return shuffle(bytes, order);
  }
  /// Byte i of the result is `bytes[i + ahead]`. `places[i]` is i % 16 + ahead + place_bias, and
  /// must stay below 32 + place_bias. Reads 16 bytes more than a wide vector.
  [[gnu::always_inline]] static WideBytes look_ahead(const std::uint8_t* bytes, WideBytes places) {
    return shuffle(WideBytes::load_unaligned(bytes), places) |
           shuffle(WideBytes::load_unaligned(bytes + 16), places ^ WideBytes(0x80));
  }
  /// With this, places from 16 on have their top bit set, and a shuffle gives 0 for them.
  static constexpr std::uint8_t place_bias = 0x70;

  [[gnu::always_inline]] static WideBytes high_nibbles(WideBytes bytes) {
    return WideBytes(_mm_srli_epi16(bytes, 4)) & WideBytes(0x0f);
  }
  /// 0xff where the bytes are equal, else 0.
  [[gnu::always_inline]] static WideBytes equal_bytes(WideBytes left, WideBytes right) {
    return _mm_cmpeq_epi8(left, right);
  }
  /// 0xff where `left` is less, else 0. Both are below 128.
  [[gnu::always_inline]] static WideBytes less_bytes(WideBytes left, WideBytes right) {
    return _mm_cmpgt_epi8(right, left);
  }
  /// The same for any bytes, taken as signed.
  [[gnu::always_inline]] static WideBytes less_signed(WideBytes left, WideBytes right) {
    return _mm_cmpgt_epi8(right, left);
  }
  /// The result of a comparison as an integer, with one bit for each byte.
  [[gnu::always_inline]] static std::uint32_t byte_bits(WideBytes mask) {
    return static_cast<std::uint32_t>(_mm_movemask_epi8(mask));
  }
  /// How many bytes of such a result are 0 before the first that isn't, if any.
  [[gnu::always_inline]] static std::size_t bytes_before(WideBytes mask) {
    return static_cast<unsigned>(__builtin_ctz(byte_bits(mask) | 1U << WideBytes::size));
  }
  /// A wide vector consists of one or two parts of 16 bytes.
  [[gnu::always_inline]] static Bytes narrow(WideBytes bytes, std::size_t /*part*/) {
    return bytes;
  }
  /// `chosen` where `mask` is 0xff, and `other` where it is 0.
  [[gnu::always_inline]] static WideBytes blend(WideBytes mask, WideBytes chosen, WideBytes other) {
    return _mm_or_si128(_mm_and_si128(mask, chosen), _mm_andnot_si128(mask, other));
  }
  /// Loads two vectors of words, and deals them out in turn to `even` and `odd`.
  [[gnu::always_inline]] static void deal_words(const void* from, WideWords& even, WideWords& odd) {
    const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    const __m128i first =
        _mm_shuffle_epi8(_mm_load_si128(static_cast<const __m128i*>(from)), order);
    const __m128i second =
        _mm_shuffle_epi8(_mm_load_si128(static_cast<const __m128i*>(from) + 1), order);
    even = _mm_unpacklo_epi64(first, second);
    odd = _mm_unpackhi_epi64(first, second);
  }
  [[gnu::always_inline]] static Words as_words(Bytes bytes) { return static_cast<__m128i>(bytes); }

  /// -1 where the words are equal, else 0.
  [[gnu::always_inline]] static Words equal_words(Words left, Words right) {
    return _mm_cmpeq_epi16(left, right);
  }
  /// A result of equal_words() as an integer, with `bits_per_word` bits for each word.
  [[gnu::always_inline]] static std::uint64_t mask_bits(Words mask) {
    return static_cast<unsigned>(_mm_movemask_epi8(mask));
  }
  static constexpr unsigned bits_per_word = 2;

  /// Stores the first 8 bytes.
  [[gnu::always_inline]] static void store_low(void* to, Words words) {
    _mm_storel_epi64(static_cast<__m128i*>(to), words);
  }
  /// Stores the last 4 bytes.
  [[gnu::always_inline]] static void store_last_quarter(void* to, Bytes bytes) {
    const int last = reinterpret_cast<__v4si>(static_cast<__m128i>(bytes))[3];
    std::memcpy(to, &last, sizeof last);
  }
};

#if defined(__AVX2__)
struct Avx2 : Sse<xsimd::sse4_1> {
  using WideBytes = xsimd::batch<std::uint8_t, xsimd::avx2>;
  using WideWords = xsimd::batch<std::int16_t, xsimd::avx2>;

  [[gnu::always_inline]] static WideBytes spread(Bytes bytes, WideBytes order) {
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), order);
  }
  [[gnu::always_inline]] static WideBytes shuffle_lanes(WideBytes bytes, WideBytes order) {
    return _mm256_shuffle_epi8(bytes, order);
  }
  [[gnu::always_inline]] static WideBytes look_ahead(const std::uint8_t* bytes, WideBytes places) {
    return shuffle_lanes(WideBytes::load_unaligned(bytes), places) |
           shuffle_lanes(WideBytes::load_unaligned(bytes + 16), places ^ WideBytes(0x80));
  }
  [[gnu::always_inline]] static WideBytes high_nibbles(WideBytes bytes) {
    return WideBytes(_mm256_srli_epi16(bytes, 4)) & WideBytes(0x0f);
  }
  [[gnu::always_inline]] static WideBytes equal_bytes(WideBytes left, WideBytes right) {
    return _mm256_cmpeq_epi8(left, right);
  }
  [[gnu::always_inline]] static WideBytes less_bytes(WideBytes left, WideBytes right) {
    return _mm256_cmpgt_epi8(right, left);
  }
  [[gnu::always_inline]] static WideBytes less_signed(WideBytes left, WideBytes right) {
    return _mm256_cmpgt_epi8(right, left);
  }
  [[gnu::always_inline]] static std::uint32_t byte_bits(WideBytes mask) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(mask));
  }
  [[gnu::always_inline]] static std::size_t bytes_before(WideBytes mask) {
    return _tzcnt_u32(byte_bits(mask));
  }
  [[gnu::always_inline]] static Bytes narrow(WideBytes bytes, std::size_t part) {
    return part == 0 ? _mm256_castsi256_si128(bytes) : _mm256_extracti128_si256(bytes, 1);
  }
  [[gnu::always_inline]] static WideBytes blend(WideBytes mask, WideBytes chosen, WideBytes other) {
    return _mm256_blendv_epi8(other, chosen, mask);
  }
  [[gnu::always_inline]] static void deal_words(const void* from, WideWords& even, WideWords& odd) {
    const __m256i order = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    const auto* const vectors = static_cast<const __m256i*>(from);
    const __m256i first = _mm256_shuffle_epi8(_mm256_load_si256(vectors), order);
    const __m256i second = _mm256_shuffle_epi8(_mm256_load_si256(vectors + 1), order);
    even = _mm256_permute4x64_epi64(_mm256_unpacklo_epi64(first, second), _MM_SHUFFLE(3, 1, 2, 0));
    odd = _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(first, second), _MM_SHUFFLE(3, 1, 2, 0));
  }
};
#endif

}  // namespace pglz::simd

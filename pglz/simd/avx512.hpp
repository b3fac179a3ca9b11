// Short names for the AVX-512 operations of the vbmi2 kernel.
//
// The file that includes this one provides the intrinsics: the CPU's, or in tests an emulation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pglz::simd {

/// `Isa` only keeps the emulated copy of these apart from the real one. Some of them use a masked
/// intrinsic with a full mask, because the plain one makes gcc 12 warn about its own header.
template <class Isa>
struct Avx512 {
  static constexpr std::size_t width = 64;
  static constexpr std::size_t words_per_vector = width / 2;
  static constexpr std::uint64_t all_lanes = ~std::uint64_t{0};

  /// A constant whose byte i is `Entry()(i)`.
  template <class Entry>
  [[gnu::always_inline]] static __m512i table(Entry /*entry*/) {
    alignas(width) static constexpr auto entries = [] {
      std::array<std::uint8_t, width> bytes{};
      for (unsigned i = 0; i < width; ++i) bytes[i] = static_cast<std::uint8_t>(Entry()(i));
      return bytes;
    }();
    return _mm512_loadu_si512(entries.data());
  }

  [[gnu::always_inline]] static __m512i each_byte(std::size_t value) {
    return _mm512_set1_epi8(static_cast<char>(value));
  }
  [[gnu::always_inline]] static __m512i each_word(int value) {
    return _mm512_set1_epi16(static_cast<std::int16_t>(value));
  }
  [[gnu::always_inline]] static __m512i each_quadword(std::uint64_t value) {
    return _mm512_set1_epi64(static_cast<std::int64_t>(value));
  }

  /// A mask of the first `count` lanes, or of all if there are fewer.
  [[gnu::always_inline]] static std::uint64_t first_lanes(std::size_t count) {
    return _bzhi_u64(all_lanes, static_cast<unsigned>(count < width ? count : width));
  }

  /// The bits of `chosen` where `mask` has a 1, and those of `other` elsewhere.
  [[gnu::always_inline]] static __m512i merge_bits(__m512i mask, __m512i chosen, __m512i other) {
    constexpr int third_chooses = 0xe4;
    return _mm512_ternarylogic_epi32(chosen, other, mask, third_chooses);
  }

  /// Byte i of the result is `bytes[places[i] % 64]`.
  [[gnu::always_inline]] static __m512i permute(__m512i places, __m512i bytes) {
    return _mm512_maskz_permutexvar_epi8(all_lanes, places, bytes);
  }

  /// Byte i of the result has the 8 bits from `places[i] % 64` on, of the quadword that it lies in.
  [[gnu::always_inline]] static __m512i bits_at(__m512i places, __m512i quadwords) {
    return _mm512_maskz_multishift_epi64_epi8(all_lanes, places, quadwords);
  }

  /// Moves the chosen lanes to the front. The forms that zero the others are four times as slow on
  /// Zen 4, where they wait for their destination's old value.
  [[gnu::always_inline]] static __m512i pack_bytes(std::uint64_t chosen, __m512i bytes) {
    return _mm512_mask_compress_epi8(bytes, chosen, bytes);
  }
  [[gnu::always_inline]] static __m512i pack_words(std::uint32_t chosen, __m512i words) {
    return _mm512_mask_compress_epi16(words, chosen, words);
  }

  /// Loads 32 bytes as words. Those that are not chosen become 0.
  [[gnu::always_inline]] static __m512i load_as_words(std::uint32_t chosen,
                                                      const std::uint8_t* bytes) {
    return _mm512_maskz_cvtepu8_epi16(chosen,
                                      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)));
  }

  /// Adds each 8 bytes to the quadword of `sums` that they lie in.
  [[gnu::always_inline]] static __m512i add_bytes_to(__m512i sums, __m512i bytes) {
    return _mm512_add_epi64(sums, _mm512_sad_epu8(bytes, _mm512_setzero_si512()));
  }

  template <class Lane>
  [[gnu::always_inline]] static std::size_t sum_of(__m512i vector) {
    Lane lanes[width / sizeof(Lane)];
    _mm512_storeu_si512(lanes, vector);
    Lane sum = 0;
    for (const Lane lane : lanes) sum += lane;
    return sum;
  }
};

}  // namespace pglz::simd

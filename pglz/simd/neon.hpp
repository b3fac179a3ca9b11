// The vector types of the AArch64 kernel. x86.hpp describes the members.
#pragma once

#include <arm_neon.h>

#include <cstdint>
#include <xsimd/xsimd.hpp>

namespace pglz::simd {

struct Neon {
  using Bytes = xsimd::batch<std::uint8_t, xsimd::neon64>;
  using Words = xsimd::batch<std::int16_t, xsimd::neon64>;
  using WideBytes = Bytes;
  using WideWords = Words;

  [[gnu::always_inline]] static Bytes shuffle(Bytes bytes, Bytes order) {
    return vqtbl1q_u8(bytes, order);
  }
  [[gnu::always_inline]] static WideBytes spread(Bytes bytes, WideBytes order) {
    return shuffle(bytes, order);
  }
  [[gnu::always_inline]] static Words as_words(Bytes bytes) { return vreinterpretq_s16_u8(bytes); }

  [[gnu::always_inline]] static std::uint32_t equal_bits(WideBytes left, WideBytes right) {
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8(vceqq_u8(left, right), weights);
    return vaddv_u8(vget_low_u8(bits)) | std::uint32_t{vaddv_u8(vget_high_u8(bits))} << 8U;
  }
  [[gnu::always_inline]] static Words equal_words(Words left, Words right) {
    return vreinterpretq_s16_u16(vceqq_s16(left, right));
  }
  [[gnu::always_inline]] static bool any(Words mask) {
    return vget_lane_u64(vreinterpret_u64_s8(vmovn_s16(mask)), 0) != 0;
  }

  [[gnu::always_inline]] static void store_low(void* to, Words words) {
    vst1_u8(static_cast<std::uint8_t*>(to), vget_low_u8(vreinterpretq_u8_s16(words)));
  }
  [[gnu::always_inline]] static void store_high(void* to, Words words) {
    vst1_u8(static_cast<std::uint8_t*>(to), vget_high_u8(vreinterpretq_u8_s16(words)));
  }
};

}  // namespace pglz::simd

// The vector types of the AArch64 kernel. x86.hpp describes the members.
#pragma once

#include <arm_neon.h>

#include <bit>
#include <cstdint>
#include <cstring>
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
  [[gnu::always_inline]] static WideBytes shuffle_lanes(WideBytes bytes, WideBytes order) {
    return shuffle(bytes, order);
  }
  [[gnu::always_inline]] static WideBytes look_ahead(const std::uint8_t* bytes, WideBytes places) {
    return vqtbl2q_u8(uint8x16x2_t{{vld1q_u8(bytes), vld1q_u8(bytes + 16)}}, places);
  }
  static constexpr std::uint8_t place_bias = 0;

  [[gnu::always_inline]] static WideBytes high_nibbles(WideBytes bytes) {
    return vshrq_n_u8(bytes, 4);
  }
  [[gnu::always_inline]] static WideBytes equal_bytes(WideBytes left, WideBytes right) {
    return vceqq_u8(left, right);
  }
  [[gnu::always_inline]] static WideBytes less_bytes(WideBytes left, WideBytes right) {
    return vcltq_u8(left, right);
  }
  [[gnu::always_inline]] static WideBytes less_signed(WideBytes left, WideBytes right) {
    return vcltq_s8(vreinterpretq_s8_u8(left), vreinterpretq_s8_u8(right));
  }
  [[gnu::always_inline]] static std::uint32_t byte_bits(WideBytes mask) {
    const uint8x16_t bits = vandq_u8(mask, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
    // Each word gets a bit of the first 8 bytes in its low half, and of the others in its high one.
    return vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(bits, vextq_u8(bits, bits, 8))));
  }
  [[gnu::always_inline]] static std::size_t bytes_before(WideBytes mask) {
    const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(mask), 4);
    return static_cast<unsigned>(std::countr_zero(vget_lane_u64(vreinterpret_u64_u8(nibbles), 0))) /
           4;
  }
  [[gnu::always_inline]] static Bytes narrow(WideBytes bytes, std::size_t /*part*/) {
    return bytes;
  }
  [[gnu::always_inline]] static WideBytes blend(WideBytes mask, WideBytes chosen, WideBytes other) {
    return vbslq_u8(mask, chosen, other);
  }
  [[gnu::always_inline]] static void deal_words(const void* from, WideWords& even, WideWords& odd) {
    const auto* const bytes = static_cast<const std::uint8_t*>(from);
    const int16x8_t first = vreinterpretq_s16_u8(vld1q_u8(bytes));
    const int16x8_t second = vreinterpretq_s16_u8(vld1q_u8(bytes + 16));
    even = vuzp1q_s16(first, second);
    odd = vuzp2q_s16(first, second);
  }
  [[gnu::always_inline]] static Words as_words(Bytes bytes) { return vreinterpretq_s16_u8(bytes); }

  [[gnu::always_inline]] static Words equal_words(Words left, Words right) {
    return vreinterpretq_s16_u16(vceqq_s16(left, right));
  }
  [[gnu::always_inline]] static std::uint64_t mask_bits(Words mask) {
    return vget_lane_u64(vreinterpret_u64_s8(vmovn_s16(mask)), 0);
  }
  static constexpr unsigned bits_per_word = 8;

  [[gnu::always_inline]] static void store_low(void* to, Words words) {
    vst1_u8(static_cast<std::uint8_t*>(to), vget_low_u8(vreinterpretq_u8_s16(words)));
  }
  [[gnu::always_inline]] static void store_last_quarter(void* to, Bytes bytes) {
    const std::uint32_t last = vgetq_lane_u32(vreinterpretq_u32_u8(bytes), 3);
    std::memcpy(to, &last, sizeof last);
  }
};

}  // namespace pglz::simd

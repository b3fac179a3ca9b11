// The stored form of the type numeric, which is also that of jsonb's numbers.
//
// A numeric is a header and some 16-bit digits in base 10,000, the highest first. Zero digits at
// either end are left out. The header's *weight* is the power of the base that the first digit
// counts, and its *scale* is the number of decimal places to print. The top two bits of the first
// 16-bit word select the form:
//
//   00, 01  long: positive or negative, with 14 bits of scale; a second word holds the weight
//   10      short: a sign bit, 6 bits of scale and 7 of signed weight
//   11      special: NaN or an infinity, with no digits
//
// All of it is inline, because a document can consist of little but numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "toast/layout.hpp"

namespace pglz::toast {

class Numeric {
 public:
  /// Up to four characters of the text, with the first in the lowest byte.
  using Characters = std::uint32_t;

  /// Takes the value of a datum, without its header. False if its size or a digit is impossible.
  /// Call it once.
  [[nodiscard, gnu::always_inline]] bool read(ConstBytes value, ByteOrder order) {
    if (value.empty() || value.size() % half_word_size != 0) return false;
    const unsigned header = load_as<std::uint16_t>(value.data(), order);
    const unsigned form = header & form_mask;
    order_ = order;
    if (form == short_form) [[likely]] {
      negative_ = (header & short_sign) != 0;
      scale_ = header >> short_weight_bits & short_scale_mask;
      weight_ = static_cast<int>(header % short_weight_sign) -
                static_cast<int>(header & short_weight_sign);
      digits_ = value.subspan(half_word_size);
    } else if (form == special_form) {
      // Old servers left other bits set in a NaN.
      special_ = header == positive_infinity   ? "Infinity"
                 : header == negative_infinity ? "-Infinity"
                                               : "NaN";
    } else {
      if (value.size() < 2 * half_word_size) return false;
      negative_ = form == long_negative_form;
      scale_ = header & ~form_mask;
      weight_ = static_cast<std::int16_t>(load_as<std::uint16_t>(&value[half_word_size], order));
      digits_ = value.subspan(2 * half_word_size);
    }
    for (std::size_t at = 0; at < digits_.size(); at += half_word_size) {
      if (load_as<std::uint16_t>(&digits_[at], order) >= base) return false;
    }
    return true;
  }

  /// Whether it prints as JSON allows: it is finite, and has no leading zeros.
  [[nodiscard, gnu::always_inline]] bool is_json_number() const {
    return special_ == nullptr && (digits_.empty() ? weight_ == 0 : digit(0) != 0);
  }

  /// For JSON numbers. The scale only says how many places to print, so 1.0 equals 1.
  friend bool operator==(const Numeric& left, const Numeric& right) {
    if (left.digits_.empty() || right.digits_.empty()) {
      return left.digits_.empty() && right.digits_.empty();
    }
    bool equal = left.negative_ == right.negative_ && left.weight_ == right.weight_;
    const std::size_t size = std::max(left.digits_.size(), right.digits_.size());
    for (int index = 0; equal && index * half_word_size < size; ++index) {
      equal = left.digit(index) == right.digit(index);
    }
    return equal;
  }

  /// Gives the text that the server prints, of at most 147,457 characters, to `put(characters,
  /// count)`. Stops when that returns false, and returns whether it got to the end.
  template <class Put>
  [[gnu::always_inline]] bool print(const Put& put) const {
    if (special_ != nullptr) {
      const char* letter = special_;
      while (*letter != 0 && put(*letter, 1)) ++letter;
      return *letter == 0;
    }
    if (negative_ && !put('-', 1)) return false;
    int index = weight_ < 0 ? weight_ : 0;
    const Characters first = places_of(digit(index));
    // Leading zeros go, but the last place stays.
    constexpr Characters last_place = Characters{1} << 8 * (places_per_digit - 1);
    const unsigned skipped = static_cast<unsigned>(__builtin_ctz(first | last_place)) / 8;
    if (!put((first | zeros) >> 8 * skipped, places_per_digit - skipped)) return false;
    while (index < weight_) {
      if (!put(places_of(digit(++index)) | zeros, places_per_digit)) return false;
    }
    if (scale_ != 0 && !put('.', 1)) return false;
    for (unsigned left = scale_; left != 0;) {
      const unsigned places = left < places_per_digit ? left : places_per_digit;
      if (!put(places_of(digit(++index)) | zeros, places)) return false;
      left -= places;
    }
    return true;
  }

 private:
  static constexpr std::size_t half_word_size = sizeof(std::uint16_t);
  static constexpr unsigned base = 10000;
  static constexpr unsigned places_per_digit = 4;
  static constexpr Characters zeros = '0' * 0x01010101;

  static constexpr unsigned form_mask = 0xc000;
  static constexpr unsigned long_negative_form = 0x4000;
  static constexpr unsigned short_form = 0x8000;
  static constexpr unsigned special_form = 0xc000;
  static constexpr unsigned positive_infinity = 0xd000;
  static constexpr unsigned negative_infinity = 0xf000;

  static constexpr unsigned short_sign = 0x2000;
  static constexpr unsigned short_weight_bits = 7;
  static constexpr unsigned short_weight_sign = 1U << (short_weight_bits - 1);
  static constexpr unsigned short_scale_mask = 0x3f;

  /// Those before the first and after the last that is stored are 0.
  [[nodiscard, gnu::always_inline]] unsigned digit(int index) const {
    const std::size_t at = static_cast<std::size_t>(index) * half_word_size;
    return at < digits_.size() ? load_as<std::uint16_t>(&digits_[at], order_) : 0;
  }

  /// A digit's four decimal places, each in a byte.
  [[gnu::always_inline]] static Characters places_of(unsigned value) {
    const Characters pairs = value / 100 | value % 100 << 16U;
    // Below 100, multiplying by 103/1024 divides by 10. So one product serves both pairs.
    const Characters tens = pairs * 103 >> 10U & 0x000f000fU;
    return tens | (pairs - 10 * tens) << 8U;
  }

  ConstBytes digits_;
  ByteOrder order_ = ByteOrder::little;
  /// The name of a value that is no number, such as "NaN".
  const char* special_ = nullptr;
  bool negative_ = false;
  int weight_ = 0;
  unsigned scale_ = 0;
};

}  // namespace pglz::toast

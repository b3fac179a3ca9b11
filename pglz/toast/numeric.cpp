// A numeric is a header and some 16-bit digits in base 10,000, the highest first. Zero digits at
// either end are left out. The header's *weight* is the power of the base that the first digit
// counts, and its *scale* is the number of decimal places to print. The top two bits of the first
// 16-bit word select the form:
//
//   00, 01  long: positive or negative, with 14 bits of scale; a second word holds the weight
//   10      short: a sign bit, 6 bits of scale and 7 of signed weight
//   11      special: NaN or an infinity, with no digits
#include "toast/numeric.hpp"

#include <array>
#include <cstdint>

#include "toast/layout.hpp"

namespace pglz::toast {
namespace {

constexpr std::size_t half_word_size = sizeof(std::uint16_t);
constexpr unsigned base = 10000;
constexpr unsigned places_per_digit = 4;
constexpr std::array<unsigned, places_per_digit + 1> powers_of_ten = {1, 10, 100, 1000, base};

constexpr unsigned form_mask = 0xc000;
constexpr unsigned long_negative_form = 0x4000;
constexpr unsigned short_form = 0x8000;
constexpr unsigned special_form = 0xc000;
constexpr unsigned positive_infinity = 0xd000;
constexpr unsigned negative_infinity = 0xf000;

constexpr unsigned short_sign = 0x2000;
constexpr unsigned short_weight_bits = 7;
constexpr unsigned short_weight_sign = 1U << (short_weight_bits - 1);
constexpr unsigned short_scale_mask = 0x3f;

}  // namespace

std::optional<Numeric> Numeric::read(ConstBytes value, ByteOrder order) {
  if (value.empty() || value.size() % half_word_size != 0) return {};
  const unsigned header = load_as<std::uint16_t>(value.data(), order);
  const unsigned form = header & form_mask;
  Numeric number;
  number.order_ = order;
  if (form == special_form) {
    // Old servers left other bits set in a NaN.
    number.special_ = header == positive_infinity   ? "Infinity"
                      : header == negative_infinity ? "-Infinity"
                                                    : "NaN";
    return number;
  }
  if (form == short_form) {
    number.negative_ = (header & short_sign) != 0;
    number.scale_ = header >> short_weight_bits & short_scale_mask;
    number.weight_ =
        static_cast<int>(header % short_weight_sign) - static_cast<int>(header & short_weight_sign);
    number.digits_ = value.subspan(half_word_size);
  } else {
    if (value.size() < 2 * half_word_size) return {};
    number.negative_ = form == long_negative_form;
    number.scale_ = header & ~form_mask;
    number.weight_ =
        static_cast<std::int16_t>(load_as<std::uint16_t>(&value[half_word_size], order));
    number.digits_ = value.subspan(2 * half_word_size);
  }
  for (std::size_t at = 0; at < number.digits_.size(); at += half_word_size) {
    if (load_as<std::uint16_t>(&number.digits_[at], order) >= base) return {};
  }
  return number;
}

unsigned Numeric::digit_at(int power) const {
  if (power > weight_) return 0;
  const std::size_t at = static_cast<std::size_t>(weight_ - power) * half_word_size;
  return at < digits_.size() ? load_as<std::uint16_t>(&digits_[at], order_) : 0;
}

void Numeric::print(format::TextWriter& text) const {
  if (special_ != nullptr) return text.put(special_);
  if (negative_) text.put('-');
  int power = std::max(weight_, 0);
  text.put_number(digit_at(power));
  while (power > 0) text.put_number(digit_at(--power), places_per_digit);
  if (scale_ != 0) text.put('.');
  for (unsigned left = scale_; left != 0;) {
    const unsigned places = std::min(left, places_per_digit);
    text.put_number(digit_at(--power) / powers_of_ten[places_per_digit - places], places);
    left -= places;
  }
}

}  // namespace pglz::toast

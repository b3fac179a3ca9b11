// After its varlena header a numeric has 16-bit words: a header, which in the short form holds
// sign, scale and weight; in the long form the weight; and then the digits.
#include "jsonb/number.hpp"

#include <cstdint>

#include "format/memory.hpp"

namespace pglz::jsonb {
namespace {

constexpr unsigned short_form = 0x8000;
/// With `short_form` too it means NaN or an infinity, which JSON lacks.
constexpr unsigned long_negative = 0x4000;
constexpr unsigned long_scale_mask = 0x3fff;

constexpr unsigned short_negative = 0x2000;
constexpr unsigned short_scale_shift = 7;
constexpr unsigned short_scale_mask = 0x3f;
constexpr unsigned short_weight_mask = 0x3f;
constexpr unsigned short_weight_sign = 0x40;

unsigned half_word(ConstBytes bytes, std::size_t index, toast::ByteOrder order) {
  const std::uint8_t* at = &bytes[index * Number::digit_size];
  return order == toast::ByteOrder::big ? format::load<std::uint16_t, std::endian::big>(at)
                                        : format::load<std::uint16_t>(at);
}

}  // namespace

unsigned Number::digit(std::size_t index) const {
  return half_word(digits, index, order);
}

bool parse_number(ConstBytes datum, toast::ByteOrder order, Number& number) {
  toast::Header header;
  if (!toast::inspect(datum, header, {.byte_order = order}) || header.datum_size != datum.size() ||
      header.method != toast::Method::none || header.form == toast::Form::external) {
    return false;
  }
  const ConstBytes words = datum.subspan(header.header_size);
  if (words.empty() || words.size() % Number::digit_size != 0) return false;

  const unsigned first = half_word(words, 0, order);
  if ((first & short_form) != 0) {
    if ((first & long_negative) != 0) return false;
    number = {
        (first & short_negative) != 0,
        static_cast<int>(first & short_weight_mask) - static_cast<int>(first & short_weight_sign),
        first >> short_scale_shift & short_scale_mask, words.subspan(Number::digit_size), order};
  } else {
    if (words.size() < 2 * Number::digit_size) return false;
    number = {(first & long_negative) != 0, static_cast<std::int16_t>(half_word(words, 1, order)),
              first & long_scale_mask, words.subspan(2 * Number::digit_size), order};
  }

  for (std::size_t index = 0; index < number.digit_count(); ++index) {
    if (number.digit(index) >= Number::base) return false;
  }
  // Otherwise it would print with leading zeros.
  return number.digit_count() == 0 ? number.weight == 0 : number.digit(0) != 0;
}

}  // namespace pglz::jsonb

// The numeric datums that jsonb keeps its numbers in.
#pragma once

#include <cstddef>

#include "pglz/toast.hpp"

namespace pglz::jsonb {

/// A number is the sum of digit(i) * 10000^(weight - i), shown with `scale` decimals.
struct Number {
  static constexpr unsigned base = 10000;
  static constexpr std::size_t digit_size = 2;

  bool negative = false;
  int weight = 0;
  unsigned scale = 0;
  ConstBytes digits;
  toast::ByteOrder order = toast::ByteOrder::little;

  [[nodiscard]] std::size_t digit_count() const { return digits.size() / digit_size; }
  [[nodiscard]] unsigned digit(std::size_t index) const;
};

/// False unless `datum` is exactly one numeric that prints as a JSON number.
bool parse_number(ConstBytes datum, toast::ByteOrder order, Number& number);

}  // namespace pglz::jsonb

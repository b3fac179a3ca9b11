// The numeric datums that jsonb keeps its numbers in.
#pragma once

#include "toast/numeric.hpp"

namespace pglz::jsonb {

/// False unless `datum` is exactly one uncompressed numeric that prints as a JSON number.
[[gnu::always_inline]] inline bool read_number(ConstBytes datum, toast::ByteOrder order,
                                               toast::Numeric& number) {
  const std::size_t size = datum.size();
  std::size_t header_size = toast::word_size;
  if (size < header_size || toast::load_word(datum.data(), order) != toast::size_word(size, order))
      [[unlikely]] {
    if (size == 0 || size > toast::max_short_datum_size) return false;
    if (datum[0] != toast::short_header(size, order)) return false;
    header_size = toast::short_header_size;
  }
  return number.read(datum.subspan(header_size), order) && number.is_json_number();
}

}  // namespace pglz::jsonb

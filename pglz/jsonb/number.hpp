// The numeric datums that jsonb keeps its numbers in.
#pragma once

#include <optional>

#include "toast/numeric.hpp"

namespace pglz::jsonb {

/// Nothing unless `datum` is exactly one uncompressed numeric that prints as a JSON number.
[[gnu::always_inline]] inline std::optional<toast::Numeric> read_number(ConstBytes datum,
                                                                        toast::ByteOrder order) {
  const std::size_t size = datum.size();
  std::size_t header_size = toast::word_size;
  if (size < header_size || toast::load_word(datum.data(), order) != toast::size_word(size, order))
      [[unlikely]] {
    if (size == 0 || size > toast::max_short_datum_size) return {};
    if (datum[0] != toast::short_header(size, order)) return {};
    header_size = toast::short_header_size;
  }
  const auto number = toast::Numeric::read(datum.subspan(header_size), order);
  if (!number || !number->is_json_number()) return {};
  return number;
}

}  // namespace pglz::jsonb

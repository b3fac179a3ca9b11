// The numeric datums that jsonb keeps its numbers in.
#pragma once

#include <optional>

#include "toast/numeric.hpp"

namespace pglz::jsonb {

/// Nothing unless `datum` is exactly one numeric that prints as a JSON number.
inline std::optional<toast::Numeric> read_number(ConstBytes datum, toast::ByteOrder order) {
  toast::Header header;
  if (!toast::inspect(datum, header, {.byte_order = order}) || header.datum_size != datum.size() ||
      header.method != toast::Method::none || header.form == toast::Form::external) {
    return {};
  }
  const auto number = toast::Numeric::read(datum.subspan(header.header_size), order);
  return number && number->is_json_number() ? number : std::nullopt;
}

}  // namespace pglz::jsonb

#pragma once

#include <string>

#include "pglz/jsonb.hpp"

namespace pglz::test {

/// What jsonb::print() writes, followed by the reason if it fails or reports another size.
inline std::string jsonb_text(ConstBytes value, toast::ByteOrder order = toast::ByteOrder::little) {
  std::string text;
  const auto append = [](void* context, ConstBytes piece) {
    static_cast<std::string*>(context)->append(piece.begin(), piece.end());
    return true;
  };
  const Result result = jsonb::print(value, {append, &text}, order);
  return result == Result{Status::ok, text.size()} ? text : text + describe(result.status);
}

}  // namespace pglz::test

#pragma once

#include <functional>

#include "failure.hpp"
#include "io/buffer.hpp"
#include "pglz/jsonb.hpp"

namespace pglz::cli {

/// Passes on the text that a server prints for a jsonb value. Returns why there is none, or
/// nothing.
inline std::string print_jsonb(ConstBytes value, toast::ByteOrder order,
                               const std::function<void(std::string_view)>& write) {
  struct Sink : Callbacks {
    const std::function<void(std::string_view)>& write;
  } sink{{}, write};
  const auto take = [](void* context, ConstBytes text) {
    auto& self = *static_cast<Sink*>(context);
    return self.run([&] { self.write(as_text(text)); });
  };
  // What has been passed on can't be taken back, and printing alone finds less damage.
  Result result = jsonb::validate(value, order);
  if (result) result = sink.check(jsonb::print(value, {take, &sink}, order));
  if (result) return {};
  return "the value is not jsonb, or is damaged at its byte " + std::to_string(result.position);
}

}  // namespace pglz::cli

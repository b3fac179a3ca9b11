// Any bytes as a jsonb value: all that validate are printed, as JSON, and alike by every kernel.
#include "support/jsonb_text.hpp"

#include <nlohmann/json.hpp>

#include "fuzz/targets.hpp"
#include "support/buffers.hpp"

namespace pglz::fuzz {

void fuzz_jsonb_text(Choices choices) {
  const auto order = choices.flag() ? toast::ByteOrder::big : toast::ByteOrder::little;
  const test::Buffer value(choices.rest().begin(), choices.rest().end());
  const Result counted = jsonb::print(value, {}, order);
  ENSURE(counted || (counted.status == Status::damaged_jsonb && !jsonb::validate(value, order)));
  ENSURE(counted.position <= value.size());
  if (counted.size > 1000000) return;
  const std::string text = test::jsonb_text(value, order);
  ENSURE(counted ? text.size() == counted.size : text == describe(counted.status));
  for (const std::string& kernel : test::tested_kernels()) {
    ENSURE(test::select_tested_kernel(kernel));
    ENSURE(test::guarded_jsonb_text(value, order, test::Edge::end, value.size() % 200) == text);
  }

  // The other parser insists on UTF-8, and on numbers that fit a double.
  std::string tame;
  std::size_t digits = 0;
  for (const char byte : text) {
    digits = byte >= '0' && byte <= '9' ? digits + 1 : 0;
    if (digits < 20) tame += static_cast<unsigned char>(byte) < 0x80 ? byte : '?';
  }
  ENSURE(nlohmann::json::accept(tame) == static_cast<bool>(counted));
}

}  // namespace pglz::fuzz

#include "decode/agreement.hpp"

#include <doctest/doctest.h>

#include <optional>

#include "pglz/decode.hpp"
#include "support/buffers.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

Result check_mode(ConstBytes stream, std::size_t raw_size, bool complete) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  CAPTURE(complete);

  Buffer expected(raw_size);
  const std::int32_t produced = reference::decompress_untrusted(stream, expected, complete);

  std::optional<Result> careful;
  for (const Edge edge : {Edge::end, Edge::start}) {
    const ConstBytes input = input_memory.place(stream, edge);
    for_each_kernel([&] {
      const MutableBytes output = output_memory.place(raw_size, edge, edge == Edge::end ? 0xa5 : 0);
      const Result result = complete ? decompress(input, output) : decompress_prefix(input, output);
      REQUIRE_EQ(result ? static_cast<std::int32_t>(result.size) : -1, produced);
      REQUIRE_EQ(result, careful.value_or(result));
      careful = result;
      REQUIRE(same_bytes(output.first(result.size), {expected.data(), result.size}));
      if (!complete) return;
      const Result verdict = validate(input, raw_size);
      REQUIRE_EQ(verdict.status == Status::overshoot ? Result{.size = verdict.size} : verdict,
                 result);
    });
  }
  return *careful;
}

}  // namespace

Result check_agreement(ConstBytes stream, std::size_t raw_size) {
  CAPTURE(stream.size());
  CAPTURE(raw_size);
  static_cast<void>(check_mode(stream, raw_size, false));
  return check_mode(stream, raw_size, true);
}

}  // namespace pglz::test

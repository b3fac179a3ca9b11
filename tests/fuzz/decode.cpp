// Whole and piecewise decoding, on every kernel, against PostgreSQL's decoder.
#include "pglz/decode.hpp"

#include <optional>

#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/stream.hpp"
#include "support/reference.hpp"
#include "support/tested_kernels.hpp"

namespace pglz::fuzz {
namespace {

using test::Buffer;
using test::same_bytes;

constexpr std::size_t max_raw_size = std::size_t{1} << 18;

/// Mostly at or near what the items add up to, where the verdict turns.
class RawSizeChoice {
 public:
  explicit RawSizeChoice(Choices& choices) : kind_(choices.below(4)), amount_(choices.size(16)) {}

  [[nodiscard]] std::size_t of(ConstBytes stream) const {
    const std::size_t sum = std::min(validate(stream).size, max_raw_size);
    const std::size_t sizes[] = {sum, sum - std::min(sum, amount_), sum + amount_, amount_};
    return sizes[kind_];
  }

 private:
  std::size_t kind_;
  std::size_t amount_;
};

void check_against_postgres(ConstBytes stream, std::size_t raw_size, bool complete) {
  Buffer expected(raw_size);
  const std::int32_t produced = reference::decompress_untrusted(stream, expected, complete);

  std::optional<Result> careful;
  for (const std::string& kernel : test::tested_kernels()) {
    ENSURE(test::select_tested_kernel(kernel));
    Buffer output(raw_size, fills[1]);
    const Result result = complete ? decompress(stream, output) : decompress_prefix(stream, output);
    ENSURE((result ? static_cast<std::int32_t>(result.size) : -1) == produced);
    ENSURE(result == careful.value_or(result));
    careful = result;
    ENSURE(result.size <= raw_size && result.position <= stream.size());
    ENSURE(same_bytes({output.data(), result.size}, {expected.data(), result.size}));
    if (!complete) continue;
    const Result verdict = validate(stream, raw_size);
    ENSURE((verdict.status == Status::overshoot ? Result{.size = verdict.size} : verdict) ==
           result);
  }
}

}  // namespace

void fuzz_decode(Choices choices) {
  const StreamRecipe recipe(choices, 10);
  const RawSizeChoice raw_size(choices);
  const bool complete = !choices.flag();
  const Buffer stream = recipe.around(choices.rest());
  check_against_postgres(stream, raw_size.of(stream), complete);
}

void fuzz_streaming(Choices choices) {
  const StreamRecipe recipe(choices, 11);
  const RawSizeChoice raw_size_choice(choices);
  const bool size_is_known = choices.flag();
  choices.select_any_kernel();
  // The calls take turns through these. Each list has a size that isn't 0.
  const std::size_t input_sizes[] = {1 + choices.size(16), choices.size(16), choices.size(8)};
  const std::size_t output_sizes[] = {1 + choices.size(18), choices.size(18)};
  Buffer memory(choices.flag() ? StreamDecoder::memory_size() : 0, fills[1]);
  const Buffer stream = recipe.around(choices.rest());
  if (validate(stream).size > max_raw_size) return;

  const std::size_t raw_size = size_is_known ? raw_size_choice.of(stream) : unknown_size;
  Buffer expected = size_is_known ? Buffer(raw_size) : valid_prefix(stream);
  const Result verdict = size_is_known ? decompress(stream, expected) : validate(stream);
  expected.resize(verdict.size);

  // Tiny pieces would take long, so they give way to large ones.
  constexpr std::size_t chosen_calls = 300;
  constexpr std::size_t large_piece = 50'000;
  StreamDecoder decoder(raw_size, memory);
  Buffer delivered;
  ConstBytes rest = stream;
  for (std::size_t call = 0;; ++call) {
    const bool chosen = call < chosen_calls;
    const std::size_t size = std::min(chosen ? input_sizes[call % 3] : large_piece, rest.size());
    const Buffer input(rest.begin(), rest.begin() + size);
    Buffer output(chosen ? output_sizes[call % 2] : large_piece, fills[1]);
    const StreamDecoder::Step step = decoder.decode(input, output);
    ENSURE(step.consumed <= input.size() && step.written <= output.size());
    delivered.insert(delivered.end(), output.begin(), output.begin() + step.written);
    rest = rest.subspan(step.consumed);
    if (step.status != Status::ok) {
      ENSURE(step.status == verdict.status);
      break;
    }
    ENSURE(step.consumed == input.size() || step.written == output.size());
    if (rest.empty() && step.written < output.size()) break;
  }
  ENSURE(decoder.finish() == verdict);
  ENSURE(delivered == expected);
}

}  // namespace pglz::fuzz

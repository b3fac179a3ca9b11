// Compression at one level, judged by PostgreSQL's decoder and, for its own level, its compressor.
#include "fuzz/stream_recipe.hpp"
#include "fuzz/targets.hpp"
#include "pglz/decode.hpp"
#include "support/reference.hpp"

namespace pglz::fuzz {
namespace {

using test::Buffer;

constexpr std::size_t max_input_size = 150'000;

Strategy draw_strategy(Choices& choices) {
  const auto number = [&](std::size_t bits) {
    const auto magnitude = static_cast<std::int32_t>(choices.size(bits));
    return choices.below(16) == 15 ? -magnitude : magnitude;
  };
  const std::int32_t max_size = number(16);
  return {number(8), choices.flag() ? max_size : INT32_MAX, number(7), 1024 - number(11), number(9),
          number(7)};
}

/// Compresses into a buffer of exactly this capacity, and leaves the stream in `stream`.
Status compress_into(Buffer& stream, std::size_t capacity, ConstBytes input,
                     const CompressOptions& options, std::uint8_t fill) {
  stream = Buffer(capacity, fill);
  Buffer memory(Compressor::memory_size(options.level, input.size()), fill);
  const Result result = Compressor(options, memory).compress(input, stream);
  ENSURE(result.size <= capacity);
  stream.resize(result.size);
  return result.status;
}

}  // namespace

void fuzz_round_trip(Choices choices, Level level) {
  // Decoding is a short way to spell long input with repeats at every distance.
  const bool decoded = choices.flag();
  const StreamRecipe recipe(choices, 9);
  CompressOptions options{.level = level};
  const Strategy strategy = draw_strategy(choices);
  if (choices.flag()) options.strategy = strategy;
  const std::size_t restart_interval = choices.size(16);
  if (level != Level::postgres) options.restart_interval = restart_interval;
  const std::size_t room_short_by = choices.size(8);
  const ConstBytes rest = choices.rest();
  const Buffer input = decoded ? valid_prefix(recipe.around(rest), max_input_size)
                               : Buffer(rest.begin(), rest.end());
  // Each segment clears the tables, so a long input in tiny ones would take too long.
  constexpr std::size_t max_segments = 200;
  if (options.restart_interval * max_segments < input.size()) options.restart_interval = 0;

  ENSURE(select_kernel(kernels().back()));
  Buffer stream;
  const Status status =
      compress_into(stream, compress_bound(input.size()), input, options, fills[0]);
  ENSURE(status == Status::ok || (status == Status::gave_up && options.strategy));
  if (level == Level::postgres && options.strategy) {
    ENSURE(stream == reference::compress(input, strategy));
  }
  if (status != Status::ok) return;

  Buffer copy(input.size());
  ENSURE(reference::decompress(stream, copy) == std::ssize(input) && copy == input);
  ENSURE(validate(stream, input.size()));

  // Another kernel, other old memory and no spare room give the same bytes.
  ENSURE(select_kernel(kernels().front()));
  const std::size_t capacity = stream.size() - std::min(stream.size(), room_short_by);
  Buffer again;
  const Status tight = compress_into(again, capacity, input, options, fills[1]);
  ENSURE(capacity == stream.size() ? tight == Status::ok && again == stream
                                   : tight == Status::output_too_small);

  if (level != Level::best) return;
  const CompressOptions greedy{.restart_interval = options.restart_interval};
  ENSURE(compress_into(again, compress_bound(input.size()), input, greedy, fills[0]) == Status::ok);
  ENSURE(stream.size() <= again.size());
}

}  // namespace pglz::fuzz

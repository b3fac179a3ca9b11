// The streaming decoder must give the one-shot decoder's bytes and verdict, however it is fed.
#include <doctest/doctest.h>

#include <algorithm>
#include <utility>

#include "decode/agreement.hpp"
#include "pglz/decode.hpp"
#include "pglz/libpglz.h"
#include "pglz/stream.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

/// Feeds pieces of up to `max_input` bytes, with room for up to `max_output`; some are empty.
Buffer feed(StreamDecoder& decoder, ConstBytes stream, std::size_t max_input,
            std::size_t max_output, Random& random) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  Buffer delivered;
  for (;;) {
    const std::size_t size = std::min(random.between(0, max_input), stream.size());
    const ConstBytes input = input_memory.place(stream.first(size), Edge::end);
    const MutableBytes output = output_memory.place(random.between(0, max_output), Edge::end);
    const StreamDecoder::Step step = decoder.decode(input, output);
    delivered.insert(delivered.end(), output.data(), output.data() + step.written);
    stream = stream.subspan(step.consumed);
    if (step.status != Status::ok) {
      REQUIRE_EQ(decoder.decode(stream, output).status, step.status);
      return delivered;
    }
    REQUIRE((step.consumed == input.size() || step.written == output.size()));
    if (stream.empty() && step.written < output.size()) return delivered;
  }
}

}  // namespace

TEST_CASE("pieces of any size give the one-shot result") {
  StreamDecoder decoder;
  for (std::uint64_t seed = 0; seed < 1200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const bool tiny_pieces = seed % 4 == 0;
    const StreamBuilder value = random_stream(random.size(tiny_pieces ? 11 : 18), random);
    const Buffer stream = random.percent(50) ? value.stream : damage(value.stream, random);
    const std::size_t raw_size = random.percent(30)   ? unknown_size
                                 : random.percent(70) ? value.raw.size()
                                                      : random.between(0, value.raw.size() + 9);
    Result expected = validate(stream, raw_size);
    if (expected.status == Status::overshoot) expected = {.size = expected.size};
    Buffer bytes(expected.size);
    REQUIRE(decompress_prefix(stream, bytes));

    const std::size_t max_input = tiny_pieces ? random.between(1, 3) : 100 + random.size(16);
    const std::size_t max_output = (tiny_pieces ? 1 : 200) + random.size(tiny_pieces ? 6 : 16);
    for_each_kernel([&] {
      decoder.reset(raw_size);
      CHECK(same_bytes(feed(decoder, stream, max_input, max_output, random), bytes));
      CHECK_EQ(decoder.finish(), expected);
    });
  }
}

TEST_CASE("a batch that starts one byte short of a whole window has its offsets checked") {
  Random random(1);
  StreamBuilder value;
  // Groups of 16 bytes, which fill one batch exactly.
  for (std::size_t group = 0; group < 64; ++group) {
    value.literal(1).match(1, group == 0 ? 7 : 9);
    for (std::size_t tag = 1; tag < 7; ++tag) value.match(1, 9);
  }
  const std::size_t cut = value.stream.size();
  extend(value.match(4095, 3), 9000, {.max_length = 12}, random);
  const Result expected{Status::offset_before_start, 4094, cut + 1};
  CHECK_EQ(check_agreement(value.stream, 9000), expected);
  for (const std::size_t raw_size : {4093, 4094}) {
    CHECK_EQ(check_agreement(value.stream, raw_size),
             Result{Status::trailing_input, raw_size, cut});
  }
  for_each_kernel([&] {
    StreamDecoder decoder;
    Buffer output(5000);
    REQUIRE_EQ(decoder.decode({value.stream.data(), cut}, output).written, 4094);
    CHECK_EQ(decoder.decode(ConstBytes(value.stream).subspan(cut), output).written, 0);
    CHECK_EQ(decoder.finish(), expected);
  });
}

TEST_CASE("a paused match is reported as pending output") {
  const Buffer stream = StreamBuilder().literal('a').match(1, 200).stream;
  StreamDecoder decoder;
  Buffer output(150);
  CHECK_EQ(decoder.decode(stream, output).consumed, stream.size());
  CHECK_EQ(decoder.finish().status, Status::output_too_small);
  StreamDecoder moved = std::move(decoder);
  CHECK_EQ(moved.decode({}, output).written, 51);
  CHECK_EQ(moved.finish(), Result{.size = 201});
}

TEST_CASE("the decoder lives in the caller's memory, or says that it can't") {
  CHECK_LT(libpglz_stream_decoder_memory_size(), 256 * 1024);
  Random random(1);
  const StreamBuilder value = random_stream(200000, random);
  Buffer output(value.raw.size());
  GuardedMemory memory;

  StreamDecoder cramped(value.raw.size(), memory.place(1000, Edge::end));
  CHECK_EQ(cramped.decode(value.stream, output).status, Status::out_of_memory);
  CHECK_EQ(cramped.finish().status, Status::out_of_memory);

  const MutableBytes room = memory.place(libpglz_stream_decoder_memory_size(), Edge::end, 0xff);
  CHECK(libpglz_stream_decoder_init(room.data(), room.size() - 1, 0) == nullptr);
  auto* decoder = libpglz_stream_decoder_init(room.data(), room.size(), value.raw.size());
  REQUIRE(decoder != nullptr);
  std::size_t consumed = 0;
  std::size_t written = 0;
  CHECK_EQ(libpglz_stream_decoder_decode(decoder, value.stream.data(), value.stream.size(),
                                         output.data(), output.size(), &consumed, &written),
           LIBPGLZ_OK);
  CHECK_EQ(consumed, value.stream.size());
  CHECK_EQ(written, output.size());
  CHECK(same_bytes(output, value.raw));
  CHECK_EQ(libpglz_stream_decoder_finish(decoder).status, LIBPGLZ_OK);
}

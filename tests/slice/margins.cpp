// The exact edges of the skipping loops. A read meets them too seldom, so most of these reach
// inside.
#include <doctest/doctest.h>

#include "decode/window.hpp"
#include "pglz/slice.hpp"
#include "slice/counting_source.hpp"
#include "slice/resync.hpp"
#include "slice/trace.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

TEST_CASE("a run is passed over only if the whole history is one byte") {
  constexpr std::size_t size = decode::WindowDecoder::history_size;
  const Buffer stream = StreamBuilder().match(1, 100).stream;
  for (const std::size_t odd_one : {std::size_t{0}, size / 2, size - 1, size}) {
    CAPTURE(odd_one);
    Buffer history(size + 1);
    history[odd_one] = 1;
    Buffer memory(2 * size);
    decode::WindowDecoder window(memory);
    window.start({}, {history.data(), size});
    ConstBytes input = stream;
    window.skip_run(input, 1000);
    CHECK_EQ(window.point().output_position, odd_one == size ? 100 : 0);
  }
}

TEST_CASE("resynchronising is right whichever of the first 25 bytes is a control byte") {
  Random random(1);
  Buffer input(2000);
  std::size_t found = 0;
  for (std::size_t round = 0; round < 500; ++round) {
    for (std::uint8_t& byte : input) byte = random.byte();
    const auto start = slice::resynchronise({input.data(), input.size() - 25}).group_start;
    for_each_kernel([&] {
      REQUIRE(slice::resynchronise({input.data(), input.size() - 25}).group_start == start);
    });
    if (!start) continue;
    ++found;
    for (std::size_t guess = 0; guess < 25; ++guess) {
      std::size_t at = guess;
      while (at < *start) at = end_of_group(input, at);
      REQUIRE_EQ(at, *start);
    }
  }
  CHECK_GT(found, 400);
}

TEST_CASE("resynchronising in vain reads nothing past its input") {
  GuardedMemory memory;
  for (std::size_t size = 0; size < 400; ++size) {
    for_each_kernel(
        [&] { CHECK_FALSE(slice::resynchronise(memory.place(size, Edge::end)).group_start); });
  }
}

TEST_CASE("a trace from the end that leads one byte before the start reports it") {
  Random random(2);
  StreamBuilder value;
  value.match(1, 3);
  // A shorter value would just be decoded.
  for (int hop = 0; hop < 20; ++hop) value.literals(4000, random).match(4003, 3);
  CountingSource counting{value.stream};
  Buffer output(3);
  CHECK_EQ(decompress_suffix(counting.source(), output), Result{Status::offset_before_start, 0, 1});
}

TEST_CASE("a trace in a walk from the start goes no further back than byte 0") {
  for (const std::size_t offset : {100, 101}) {
    CAPTURE(offset);
    Random random(3);
    StreamBuilder value;
    value.literals(100, random).match(offset, 3).literals(100, random);
    const Source source(value.stream);
    slice::StreamFetcher fetcher(source, {});
    slice::ForwardDecoder decoder(fetcher);
    slice::TraceBudget budget;
    budget.grant(1'000'000);
    std::array<slice::BlockSize, 8> stack{};
    slice::BlockWalk walk(fetcher, stack, budget);
    REQUIRE((walk.start_after(101) && walk.seek_back(100)));
    Buffer output(1);
    const bool traced = slice::Tracer().trace(walk, budget, decoder, 100, output);
    CHECK_EQ(traced, offset == 100);
    if (traced) CHECK_EQ(output[0], value.raw[0]);
  }
}

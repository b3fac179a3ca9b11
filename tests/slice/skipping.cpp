// What a slice costs: bytes fetched, memory, and how it stops.
#include <doctest/doctest.h>

#include "pglz/slice.hpp"
#include "slice/block_walk.hpp"
#include "slice/counting_source.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/reference.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

/// 2 MB in which every chain is short.
const StreamBuilder& short_chains() {
  static const StreamBuilder value = [] {
    Random random(1);
    StreamBuilder builder;
    extend(builder, 2'000'000, {.match_percent = 15, .max_length = 8, .max_offset = 500}, random);
    return builder;
  }();
  return value;
}

/// Returns the number of stream bytes that a correct suffix of `size` bytes fetched.
std::size_t fetched_for_suffix(const StreamBuilder& value, std::size_t size,
                               const ReadOptions& options = {}) {
  CountingSource counting{value.stream};
  Buffer output(size);
  CHECK_EQ(decompress_suffix(counting.source(), output, options), Result{.size = size});
  CHECK(same_bytes(output, ConstBytes(value.raw).last(size)));
  return counting.bytes;
}

}  // namespace

TEST_CASE("a prefix fetches only the start") {
  CountingSource counting{short_chains().stream};
  Buffer output(100);
  CHECK(decompress_slice(counting.source(), 0, output));
  CHECK_LE(counting.highest, 115);
}

TEST_CASE("a suffix fetches only the end, short or long") {
  for_each_kernel([] {
    CHECK_LE(fetched_for_suffix(short_chains(), 100), 6000);
    CHECK_LE(fetched_for_suffix(short_chains(), 100, {.raw_size = short_chains().raw.size()}),
             6000);
    CHECK_LE(fetched_for_suffix(short_chains(), 50000), 150'000);
  });
}

TEST_CASE("with the raw size, a late slice is sought from the end") {
  const StreamBuilder& value = short_chains();
  CountingSource counting{value.stream};
  Buffer output(100);
  CHECK(decompress_slice(counting.source(), 1'500'000, output, {.raw_size = value.raw.size()}));
  CHECK(same_bytes(output, {&value.raw[1'500'000], 100}));
  CHECK_GT(counting.lowest, value.stream.size() / 2);
}

TEST_CASE("a trace that fails wastes a bounded amount") {
  Random random(2);
  StreamBuilder value;
  value.literals(100, random);
  while (value.raw.size() < 20'000'000) value.match(100, 99).literals(1, random);
  const std::size_t fetched = fetched_for_suffix(value, 100);
  CHECK_GE(fetched, value.stream.size());
  CHECK_LE(fetched, value.stream.size() * 5 / 4);
}

TEST_CASE("in text of a few letters, a middle slice costs little more than decoding up to it") {
  for (const std::size_t letters : {2, 3, 4}) {
    CAPTURE(letters);
    Random random(letters);
    Buffer text(2'000'000);
    for (std::uint8_t& letter : text) letter = random.byte() % letters;
    const Buffer stream = reference::compress(text);
    for (const std::size_t percent : {45, 51, 70}) {
      CountingSource counting{stream};
      Buffer output(100);
      const std::size_t offset = text.size() / 100 * percent;
      CHECK(decompress_slice(counting.source(), offset, output, {.raw_size = text.size()}));
      CHECK(same_bytes(output, {&text[offset], output.size()}));
      // The search from either end gives up after 32 KB.
      CHECK_LE(counting.bytes, stream.size() / 100 * percent + 100'000);
    }
  }
}

TEST_CASE("the way from the end to a slice gives its trace no credit") {
  const StreamBuilder& value = short_chains();
  const Source source(value.stream);
  slice::StreamFetcher fetcher(source, {});
  slice::TraceBudget budget;
  budget.grant(50'000);
  std::vector<slice::BlockSize> stack(slice::BlockWalk::stack_size(value.stream.size()));
  slice::BlockWalk walk(fetcher, stack, budget);
  walk.start_at_end();
  REQUIRE(walk.find(slice::BlockWalk::end_position - 1'000'000));
  CHECK_LE(budget.left(), 50'000);
}

TEST_CASE("restart points end the traces in repetitive data") {
  Random random(4);
  StreamBuilder value;
  while (value.raw.size() < 10'000'000) {
    const std::size_t restart = value.raw.size() + 64 * 1024;
    value.literals(300, random);
    while (value.raw.size() < restart) value.match(100, 99).literals(1, random);
  }
  CHECK_LE(fetched_for_suffix(value, 100), 16 * 1024);
}

TEST_CASE("scratch memory") {
  const StreamBuilder& value = short_chains();
  for (const std::size_t size : {std::size_t{0}, value.stream.size(), std::size_t{1} << 30U}) {
    CHECK_LT(slice_scratch_size(size), 256 * 1024 + size / 50);
  }
  Buffer scratch(slice_scratch_size(value.stream.size()) + 1);

  SUBCASE("the caller's is used, whatever its alignment") {
    CHECK_LE(fetched_for_suffix(value, 100, {.scratch = MutableBytes(scratch).subspan(1)}), 6000);
  }
  SUBCASE("too little means decoding") {
    CHECK_GE(fetched_for_suffix(value, 100, {.scratch = {scratch.data(), 10}}),
             value.stream.size());
  }
}

TEST_CASE("a read stops at the first failed fetch, or when it is cancelled") {
  const StreamBuilder& value = short_chains();
  for (const Place begin : {from_start(1'000'000), from_end(300'000), from_end(1'900'000)}) {
    for (const std::size_t length : {100, 20000}) {
      Buffer output(length);
      CountingSource whole{value.stream};
      REQUIRE(decompress_range(whole.source(), begin, from_end(0), output));
      for (std::size_t good = 0; good < whole.calls; good += 1 + good / 8) {
        CountingSource failing{value.stream, good};
        CHECK_EQ(decompress_range(failing.source(), begin, from_end(0), output).status,
                 Status::source_failed);
        CHECK_EQ(failing.calls, good + 1);

        std::size_t polls_left = good + 1;
        const Cancel cancel{[](void* left) { return --*static_cast<std::size_t*>(left) == 0; },
                            &polls_left};
        CHECK_EQ(
            decompress_range(value.stream, begin, from_end(0), output, {.cancel = cancel}).status,
            Status::cancelled);
        CHECK_EQ(polls_left, 0);
      }
    }
  }
}

TEST_CASE("a source that answers differently each time can't lead a read out of bounds") {
  struct Fickle {
    ConstBytes stream;
    Random random;
  };
  const auto read = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& fickle = *static_cast<Fickle*>(context);
    std::memcpy(buffer, &fickle.stream[offset], size);
    static_cast<std::uint8_t*>(buffer)[fickle.random.between(0, size - 1)] = fickle.random.byte();
    return true;
  };
  GuardedMemory memory;
  Fickle fickle{short_chains().stream, Random(3)};
  for (std::size_t round = 0; round < 200; ++round) {
    const MutableBytes output = memory.place(fickle.random.size(13), Edge::end);
    const Result result = decompress_range({fickle.stream.size(), read, &fickle},
                                           from_end(fickle.random.size(19)), from_end(0), output);
    CHECK_LE(result.size, output.size());
  }
}

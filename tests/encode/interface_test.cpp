// Arguments, working memory, and the C functions.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "inputs.hpp"
#include "pglz/libpglz.h"
#include "support/reference.hpp"

extern "C" {
extern const pglz::Strategy* const PGLZ_strategy_default;
extern const pglz::Strategy* const PGLZ_strategy_always;
}

namespace pglz::test {
namespace {

Buffer compressed_by(Compressor& compressor, ConstBytes input) {
  Buffer stream(compress_bound(input.size()));
  const Result result = compressor.compress(input, stream);
  REQUIRE(result.status == Status::ok);
  stream.resize(result.size);
  return stream;
}

TEST_CASE("compress_bound is the size of a stream of literals") {
  CHECK(compress_bound(0) == 0);
  CHECK(compress_bound(1) == 2);
  CHECK(compress_bound(8) == 9);
  CHECK(libpglz_compress_bound(9) == 11);
  CHECK(compress_bound(SIZE_MAX / 10 * 9) == SIZE_MAX);
  CHECK(compress_bound(SIZE_MAX) == SIZE_MAX);
}

TEST_CASE("compress: empty buffers and bad options") {
  for (const Level level : all_levels) CHECK(compress({}, {}, {.level = level}) == Result{});
  const auto status = [](const CompressOptions& options) {
    return compress({}, {}, options).status;
  };
  CHECK(status({.level = static_cast<Level>(4)}) == Status::invalid_argument);
  CHECK(status({.level = static_cast<Level>(-1)}) == Status::invalid_argument);
  CHECK(status({.char_sign = static_cast<CharSign>(3)}) == Status::invalid_argument);
  CHECK(status({.level = Level::postgres, .restart_interval = 1024}) == Status::invalid_argument);
}

TEST_CASE("compress: the same bytes on every machine") {
  // Update these when a level's search changes on purpose. Level::postgres never changes.
  constexpr std::array<std::uint32_t, all_levels.size()> expected = {2904381253, 204799908,
                                                                     1226650524, 943461747};
  Random random(1);
  std::vector<Buffer> inputs;
  for (const std::size_t size : {100, 2000, 30'000, 200'000}) {
    inputs.push_back(make_input(Shape::patchwork, size, random));
  }
  for (const Level level : all_levels) {
    std::uint32_t checksum = 0;
    for (const Buffer& input : inputs) {
      for (const auto byte :
           compressed(input, {.level = level, .char_sign = CharSign::signed_char})) {
        checksum = checksum * 31 + byte;
      }
    }
    CHECK(checksum == expected[static_cast<int>(level)]);
  }
}

TEST_CASE("compress: can be cancelled within each megabyte") {
  Random random(6);
  for (const Shape shape : {Shape::zeros, Shape::noise}) {
    const Buffer input = make_input(shape, 2U << 20U, random);
    Buffer stream(compress_bound(input.size()));
    for (const Level level : all_levels) {
      int polls = 0;
      const Cancel on_second_poll{[](void* count) { return ++*static_cast<int*>(count) == 2; },
                                  &polls};
      CHECK(compress(input, stream, {.level = level, .cancel = on_second_poll}) ==
            Result{Status::cancelled});
      CHECK(polls == 2);
    }
  }
}

TEST_CASE("Compressor: neither earlier calls nor the caller's memory show in the output") {
  Random random(3);
  GuardedMemory memory;
  for (const Level level : all_levels) {
    Compressor reused({.level = level});
    for (int round = 0; round < 60; ++round) {
      const Buffer input = make_input(random() % (round % 10 == 0 ? 50'000 : 3000), random);
      const Buffer expected = compressed(input, {.level = level});
      CHECK(compressed_by(reused, input) == expected);

      // Compares all of the output buffers, and so also what lies after the stream.
      const std::size_t size = Compressor::memory_size(level, input.size());
      std::array<Buffer, 2> outputs;
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const MutableBytes block = i == 0 ? memory.place(size, Edge::end, random())
                                          : memory.place(size + 1, Edge::start, random());
        outputs[i].resize(compress_bound(input.size()) + 64);
        CHECK(Compressor({.level = level}, block.last(size)).compress(input, outputs[i]));
      }
      CHECK(outputs[0] == outputs[1]);
      CHECK(same_bytes({outputs[0].data(), expected.size()}, expected));
    }
  }
}

TEST_CASE("Compressor: its memory is bounded, and too little is reported") {
  const Buffer input(1000);
  Buffer output(1000);
  for (const Level level : all_levels) {
    CHECK(Compressor::memory_size(level) <= (level == Level::best ? 17U << 20U : 56U << 10U));
    Buffer memory(Compressor::memory_size(level, input.size()) - 1);
    CHECK(Compressor({.level = level}, memory).compress(input, output).status ==
          Status::out_of_memory);
  }
}

TEST_CASE("Compressor: moves") {
  const Buffer input(1000);
  const Buffer expected = compressed(input, {.level = Level::best});
  Compressor first({.level = Level::best});
  CHECK(compressed_by(first, input) == expected);
  Compressor second(std::move(first));
  CHECK(compressed_by(second, input) == expected);
  Compressor third({.level = Level::fast});
  CHECK(compressed_by(third, input) == compressed(input, {.level = Level::fast}));
  third = std::move(second);
  CHECK(compressed_by(third, input) == expected);
}

TEST_CASE("libpglz_compress") {
  Random random(4);
  const Buffer input = make_input(Shape::patchwork, 5000, random);
  for (const Level level : all_levels) {
    const auto c_level = static_cast<libpglz_level>(level);
    const Buffer expected = compressed(input, {.level = level});
    Buffer stream(expected.size());
    std::size_t written = 0;
    CHECK(libpglz_compress(input.data(), input.size(), stream.data(), stream.size(), c_level,
                           &written) == LIBPGLZ_OK);
    CHECK(written == expected.size());
    CHECK(stream == expected);
    CHECK(libpglz_compress(input.data(), input.size(), stream.data(), stream.size() - 1, c_level,
                           &written) == LIBPGLZ_OUTPUT_TOO_SMALL);
    CHECK(written == 0);
    CHECK(libpglz_compress(nullptr, 0, nullptr, 0, c_level, nullptr) == LIBPGLZ_OK);
  }
}

TEST_CASE("libpglz_compressor") {
  Random random(5);
  GuardedMemory guarded;
  const Buffer input = make_input(Shape::copies, 5000, random);
  Buffer stream(input.size());
  for (const Level level : new_levels) {
    const auto c_level = static_cast<libpglz_level>(level);
    const MutableBytes memory =
        guarded.place(libpglz_compressor_memory_size(c_level, input.size()), Edge::end);
    CHECK(libpglz_compressor_init(memory.data(), 100, c_level, nullptr) == nullptr);

    libpglz_pg_strategy strategy = *libpglz_pg_strategy_default;
    const libpglz_compress_options options{&strategy, 1024, LIBPGLZ_CHAR_PLATFORM, {}};
    libpglz_compressor* compressor =
        libpglz_compressor_init(memory.data(), memory.size(), c_level, &options);
    REQUIRE(compressor != nullptr);
    strategy.max_input_size = 0;  // The compressor has its own copy.
    const auto run = [&](std::size_t size) {
      return libpglz_compressor_compress(compressor, input.data(), size, stream.data(), size);
    };
    CHECK(run(31).status == LIBPGLZ_GAVE_UP);
    CHECK(same_bytes({stream.data(), run(input.size()).size},
                     compressed(input, {.level = level, .restart_interval = 1024})));
  }
}

TEST_CASE("the two strategies are PostgreSQL's") {
  const auto bytes = [](const auto* strategy) { return ConstBytes(strategy, sizeof *strategy); };
  CHECK(same_bytes(bytes(libpglz_pg_strategy_default), bytes(PGLZ_strategy_default)));
  CHECK(same_bytes(bytes(libpglz_pg_strategy_always), bytes(PGLZ_strategy_always)));
}

}  // namespace
}  // namespace pglz::test

// What every level promises about its streams.
#include <doctest/doctest.h>

#include <algorithm>

#include "inputs.hpp"
#include "structured.hpp"
#include "support/files.hpp"
#include "support/kernels.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

/// Every kernel writes one exact stream, into just enough room, and refuses one byte less.
void check_level(ConstBytes input, const CompressOptions& options) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  INFO("level ", static_cast<int>(options.level), ", size ", input.size());
  const Buffer expected = compressed(input, options);
  check_exact(expected, input);
  const auto check = [&] {
    for (const Edge edge : {Edge::start, Edge::end}) {
      const MutableBytes output = output_memory.place(expected.size(), edge);
      REQUIRE(compress(input_memory.place(input, edge), output, options) ==
              Result{Status::ok, expected.size()});
      REQUIRE(same_bytes(output, expected));
    }
  };
  if (options.level == Level::fast || options.level == Level::balanced) {
    for_each_kernel(check);
  } else {
    check();
  }
  if (expected.empty()) return;
  REQUIRE(compress(input, output_memory.place(expected.size() - 1, Edge::end), options) ==
          Result{Status::output_too_small});
}

TEST_CASE("levels: real data") {
  for (const Buffer& input : real_data()) {
    for (const Level level : all_levels) check_level(input, {.level = level});
  }
}

TEST_CASE("levels: every small size") {
  Random random(1);
  for (std::size_t size = 0; size < 1500; ++size) {
    const Buffer input = make_input(size, random);
    for (const Level level : new_levels) check_level(input, {.level = level});
  }
}

TEST_CASE("levels: every shape, past the window and past 64 KB") {
  Random random(2);
  for (std::size_t shape = 0; shape < shape_count; ++shape) {
    for (const std::size_t size : {4096, 4400, 8192, 32768, 70000}) {
      const Buffer input = make_input(static_cast<Shape>(shape), size + random() % 300, random);
      for (const Level level : new_levels) check_level(input, {.level = level});
    }
  }
}

TEST_CASE("levels: structured inputs, which reach the search of the whole window") {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    for (const StructuredInput& input : structured_inputs(900 + 1700 * seed, seed)) {
      INFO(input.description);
      for (const Level level : {Level::fast, Level::balanced})
        check_level(input.bytes, {.level = level});
    }
  }
}

TEST_CASE("levels: longest matches end anywhere near the end of the input") {
  Random random(3);
  Buffer input = make_input(Shape::noise, 4095, random);
  for (std::size_t i = 0; i < 700; ++i) {
    input.push_back(input[i]);
    for (const Level level : {Level::fast, Level::balanced}) check_level(input, {.level = level});
  }
}

TEST_CASE("levels: a longest match may start at the last byte of the last stretch in place") {
  Random random(4);
  for (std::size_t start = 40; start < 56; ++start) {
    Buffer input = make_input(Shape::noise, start, random);
    for (std::size_t i = 0; i < 330; ++i) {
      input.push_back(input[i]);
      if (i < 270) continue;
      for (const Level level : {Level::fast, Level::balanced}) check_level(input, {.level = level});
    }
  }
}

TEST_CASE("levels: sizes rank as they should on real data") {
  std::array<std::size_t, all_levels.size()> totals{};
  for (const Buffer& input : real_data()) {
    const std::size_t smallest = compressed(input, {.level = Level::best}).size();
    for (const Level level : all_levels) {
      const std::size_t size = compressed(input, {.level = level}).size();
      CHECK(smallest <= size);
      totals[static_cast<int>(level)] += size;
    }
  }
  const auto total = [&](Level level) { return totals[static_cast<int>(level)]; };
  CHECK(total(Level::balanced) < total(Level::postgres));
  CHECK(total(Level::fast) < total(Level::postgres) * 12 / 10);
}

TEST_CASE("levels: noise at the start doesn't spoil the rest") {
  Random random(4);
  Buffer input = make_input(Shape::noise, 100'000, random);
  input.resize(200'000);
  for (const Level level : all_levels) {
    CHECK(compressed(input, {.level = level}).size() < compress_bound(100'000) + 1500);
  }
}

TEST_CASE("levels: after a long stretch of noise, repeats are found at any offset") {
  Random random(8);
  for (const std::size_t period : {101, 1001, 3003}) {
    Buffer input = make_input(Shape::noise, 50'000, random);
    while (input.size() < 100'000) input.push_back(input[input.size() - period]);
    for (const Level level : new_levels) {
      CHECK(compressed(input, {.level = level}).size() < compress_bound(55'000));
    }
  }
}

TEST_CASE("levels: any capacity that is too small is refused cleanly") {
  Random random(5);
  GuardedMemory memory;
  const Buffer input = make_input(Shape::patchwork, 3000, random);
  for (const Level level : all_levels) {
    const std::size_t needed = compressed(input, {.level = level}).size();
    for (std::size_t capacity = 0; capacity < needed + 40; ++capacity) {
      const Result result = compress(input, memory.place(capacity, Edge::end), {.level = level});
      REQUIRE(result.status == (capacity < needed ? Status::output_too_small : Status::ok));
    }
  }
}

TEST_CASE("levels: no match crosses a restart point") {
  Random random(6);
  for (const std::size_t interval : {1, 2, 3, 17, 273, 1000, 1024, 4096, 10000}) {
    for (const Shape shape : {Shape::zeros, Shape::copies, Shape::patchwork}) {
      const Buffer input = make_input(shape, 3 * interval + random() % 500, random);
      for (const Level level : new_levels) {
        const CompressOptions options{.level = level, .restart_interval = interval};
        check_level(input, options);
        const Buffer stream = compressed(input, options);
        CHECK(std::ranges::all_of(items_of(stream), [&](const Item& item) {
          return (item.position - item.offset) / interval ==
                 (item.position + item.length - 1) / interval;
        }));
        if (shape == Shape::zeros && interval >= 273) CHECK(stream.size() < input.size() / 20);
      }
    }
  }
}

TEST_CASE("levels: the give-up rules") {
  Random random(7);
  for (const Level level : new_levels) {
    const auto status = [&](ConstBytes input, const Strategy& strategy) {
      Buffer stream(compress_bound(input.size()));
      return compress(input, stream, {.level = level, .strategy = strategy}).status;
    };
    const Buffer input = make_input(Shape::copies, 2000, random);
    CHECK(status(input, {2000, 2000}) == Status::ok);
    CHECK(status(input, {2001, INT32_MAX}) == Status::gave_up);
    CHECK(status(input, {0, 1999}) == Status::gave_up);
    CHECK(status({}, always_strategy) == Status::gave_up);

    const std::size_t size = compressed(input, {.level = level}).size();
    for (int rate = 0; rate < 100; ++rate) {
      const bool small_enough = size < input.size() * (100 - rate) / 100;
      CHECK(status(input, {0, INT32_MAX, rate}) == (small_enough ? Status::ok : Status::gave_up));
    }

    // Every level gives up on a late first match just where PostgreSQL does.
    for (std::size_t noise = 900; noise < 920; ++noise) {
      Buffer late = make_input(Shape::noise, noise, random);
      late.resize(20'000);
      const bool postgres_gives_up = reference::compress(late, default_strategy).empty();
      CHECK(status(late, default_strategy) == (postgres_gives_up ? Status::gave_up : Status::ok));
    }

    Buffer short_output(size - 1);
    CHECK(compress(input, short_output, {.level = level, .strategy = always_strategy}).status ==
          Status::output_too_small);
  }
}

}  // namespace
}  // namespace pglz::test

// The kinds of fault that pglz decoders have had, each aimed at every loop of every kernel.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "decode/agreement.hpp"
#include "pglz/decode.hpp"
#include "pglz/libpglz.h"
#include "support/files.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

/// Between them, these lead a vector kernel into each of its loops.
constexpr std::array<Shape, 7> loop_shapes = {{
    {.match_percent = 0},
    {.match_percent = 10, .max_length = 20},
    {.match_percent = 50, .max_length = 12},
    {.match_percent = 50, .max_length = 19},
    {.match_percent = 40, .max_length = 40},
    {.match_percent = 8, .min_length = 18, .max_length = 100},
    {.match_percent = 100, .min_length = 273},
}};

/// With less stream than this, a vector kernel may never leave the item loop.
constexpr std::size_t batched_size = 1200;

StreamBuilder batched_stream(const Shape& shape, Random& random) {
  StreamBuilder value;
  while (value.stream.size() < batched_size) extend(value, value.raw.size() + 1, shape, random);
  return value;
}

}  // namespace

TEST_CASE("a bad offset is named wherever it lies") {
  Random random(1);
  for (const Shape& shape : loop_shapes) {
    for (std::size_t before = 0; before < 9000; before += random.between(1, before / 8 + 1)) {
      for (const bool zero : {true, false}) {
        StreamBuilder value;
        extend(value, before, shape, random);
        const std::size_t valid = value.raw.size();
        if (!zero && valid >= 4095) continue;
        const std::size_t length = random.percent(70) ? random.between(3, 17) : 40;
        value.match(zero ? 0 : valid + 1, length);
        const std::size_t position = value.stream.size() - (length < 18 ? 2 : 3);
        extend(value, valid + random.size(12), shape, random);
        const Result expected{zero ? Status::zero_offset : Status::offset_before_start, valid,
                              position};
        CHECK_EQ(check_agreement(value.stream, value.raw.size() + length), expected);
      }
    }
  }
}

TEST_CASE("an offset one too far is caught up to the last place where it can be") {
  Random random(2);
  for (std::size_t valid = 4060; valid <= 4095; ++valid) {
    // A batch then starts at or just before the tag, whatever the shift.
    for (std::size_t first_length = 3; first_length < 40; first_length += 4) {
      StreamBuilder value;
      value.literal(1).match(1, first_length);
      while (value.raw.size() + 17 < valid) value.match(1, 3).literals(1, random);
      value.literals(valid - value.raw.size(), random)
          .match(std::min<std::size_t>(valid + 1, 4095), 3);
      value.literals(400, random);
      const Result result = check_agreement(value.stream, valid + 403);
      CHECK_EQ(result.status, valid < 4095 ? Status::offset_before_start : Status::ok);
    }
  }
}

TEST_CASE("input cut at every place near its end") {
  Random random(3);
  for (const Shape& shape : loop_shapes) {
    const StreamBuilder value = batched_stream(shape, random);
    for (std::size_t cut = 1; cut < 200; ++cut) {
      const Result result =
          check_agreement({value.stream.data(), value.stream.size() - cut}, value.raw.size());
      CHECK((result.status == Status::truncated_tag || result.status == Status::truncated_stream));
    }
  }
}

TEST_CASE("output of every size, so that wide copies end at every distance from its edge") {
  Random random(4);
  for (Shape shape : loop_shapes) {
    for (const std::size_t max_offset : {7, 31, 4095}) {
      shape.max_offset = max_offset;
      StreamBuilder value;
      extend(value, 20000, shape, random);
      for (std::size_t size = 0; size < 2500; size += size < 700 ? 1 : 13) {
        CHECK_EQ(check_agreement(value.stream, size).status, Status::trailing_input);
      }
    }
  }
}

TEST_CASE("a last match that just enters a block, at every distance from the output's end") {
  Random random(11);
  for (const Shape& shape : loop_shapes) {
    const StreamBuilder start = batched_stream(shape, random).match(100, 3);
    for (const std::size_t length : {3, 33, 65}) {
      for (std::size_t distance = 0; distance <= 40; ++distance) {
        StreamBuilder value = start;
        value.match(100, length).literals(distance, random);
        CHECK(check_agreement(value.stream, value.raw.size()));
      }
    }
  }
}

TEST_CASE("every short offset with every length, at the end of both buffers and far from it") {
  Random random(5);
  for (std::size_t offset = 1; offset <= 130; ++offset) {
    StreamBuilder all_lengths;
    for (std::size_t length = 3; length <= 273; ++length) {
      all_lengths.literals(offset, random).match(offset, length);
      if (length > 40 && length % 16 != 1) continue;
      StreamBuilder one;
      one.literals(offset, random).match(offset, length).literals(random.between(0, 40), random);
      CHECK(check_agreement(one.stream, one.raw.size()));
    }
    CHECK(check_agreement(all_lengths.stream, all_lengths.raw.size()));
  }
}

TEST_CASE("records of every size, which copy all of the record before but for a few bytes") {
  Random random(8);
  for (std::size_t size = 4; size <= 140; ++size) {
    for (const std::size_t changed : {0, 1, 31, 32, 33}) {
      if (changed + 3 > size) continue;
      StreamBuilder value;
      value.literals(size, random);
      while (value.stream.size() < batched_size)
        value.literals(changed, random).match(size, size - changed);
      value.literals(random.between(0, 100), random);
      CHECK(check_agreement(value.stream, value.raw.size()));
    }
  }
}

TEST_CASE("hundreds of literals in a row among long tags") {
  Random random(9);
  for (const std::size_t run : {254, 255, 256, 257, 511, 512, 513, 900, 1500}) {
    for (const std::size_t size : {2000, 6000, 20000}) {
      StreamBuilder value;
      extend(value, size, {.match_percent = 40, .max_length = 40}, random);
      value.match(1, 30).literals(run, random).match(100, 30);
      extend(value, 2 * size, {.match_percent = 40, .max_length = 40}, random);
      CHECK(check_agreement(value.stream, value.raw.size()));
    }
  }
}

TEST_CASE("a last group of every size, with any control bits to spare") {
  Random random(10);
  for (const Shape& shape : loop_shapes) {
    StreamBuilder value = batched_stream(shape, random);
    for (std::size_t item = 0; item < 16; ++item) {
      extend(value, value.raw.size() + 1, shape, random);
      std::size_t last_group = 0;
      while (end_of_group(value.stream, last_group) < value.stream.size()) {
        last_group = end_of_group(value.stream, last_group);
      }
      for (const std::uint8_t bits : {0x00, 0x80, 0xf0, 0xff}) {
        Buffer longer = value.stream;
        longer.push_back(bits);
        CHECK_EQ(check_agreement(longer, value.raw.size()).status, Status::trailing_input);
        Buffer changed = value.stream;
        changed[last_group] |= bits;
        static_cast<void>(check_agreement(changed, value.raw.size()));
      }
    }
  }
}

TEST_CASE("each verdict has its size and position") {
  const auto verdict = [](const char* hex, std::size_t raw_size) {
    return validate(from_hex(hex), raw_size);
  };
  CHECK_EQ(verdict("027800", 4), Result{Status::truncated_tag, 1, 2});
  CHECK_EQ(verdict("02780f01", 19), Result{Status::truncated_tag, 1, 2});
  CHECK_EQ(verdict("0078797a", 4), Result{Status::truncated_stream, 3, 4});
  CHECK_EQ(verdict("0078797a77", 3), Result{Status::trailing_input, 3, 4});
  CHECK_EQ(verdict("80616263646566670007", 9), Result{Status::overshoot, 9, 8});
  CHECK_EQ(verdict("80616263646566670007", 10), Result{Status::ok, 10, 0});
  CHECK_EQ(verdict("-", 0), Result{});

  Random random(6);
  StreamBuilder large = random_stream(50000, random);
  large.match(1, 100);
  CHECK_EQ(validate(large.stream, large.raw.size() - 1),
           Result{Status::overshoot, large.raw.size() - 1, large.stream.size() - 3});
  CHECK(check_agreement(large.stream, large.raw.size() - 1));
}

TEST_CASE("the prefix bound covers literals followed by a long tag, with nothing to spare") {
  Random random(7);
  for (std::size_t size = 2; size < 100; ++size) {
    const Buffer stream = StreamBuilder().literals(size - 1, random).match(1, 30).literal(0).stream;
    const std::size_t bound = prefix_input_bound(size, stream.size());
    Buffer output(size);
    CHECK_EQ(decompress_prefix({stream.data(), bound}, output), Result{.size = size});
    CHECK_EQ(decompress_prefix({stream.data(), bound - 1}, output).status, Status::truncated_tag);
  }
}

TEST_CASE("negative sizes touch nothing") {
  for (const bool complete : {false, true}) {
    const std::int32_t expected = complete ? -1 : 0;
    CHECK_EQ(libpglz_pg_decompress(nullptr, -1, nullptr, 5, complete), expected);
    CHECK_EQ(libpglz_pg_decompress(nullptr, 5, nullptr, INT32_MIN, complete), expected);
    CHECK_EQ(libpglz_pg_decompress(nullptr, -1, nullptr, -1, complete), expected);
  }
}

TEST_CASE("even the unspecified part of the output holds nothing from an earlier value") {
  constexpr std::uint8_t secret = 0xee;
  StreamBuilder earlier;
  for (std::size_t i = 0; i < 3000; ++i) earlier.literal(secret);
  for_each_kernel([&] {
    for (std::size_t count = 1; count < 1500; count += 7) {
      StreamBuilder later;
      for (std::size_t i = 0; i < count; ++i) later.literal(1);
      later.match(1, 3).match(0, 3).literal(1);
      for (std::size_t i = 0; i < count % 3 * 30; ++i) later.match(1, 3);
      Buffer scrap(earlier.raw.size());
      Buffer output(3000);
      const Result first = decompress(earlier.stream, scrap);
      const Result second = decompress(later.stream, output);
      REQUIRE(first);
      REQUIRE_EQ(second.status, Status::zero_offset);
      REQUIRE_EQ(std::count(output.begin(), output.end(), secret), 0);
    }
  });
}

TEST_CASE("kernels are chosen by name") {
  CHECK_EQ(std::string(kernels().front()), "careful");
  CHECK_FALSE(select_kernel("abacus"));
  CHECK_EQ(std::string(current_kernel()), kernels().back());
  CHECK(select_kernel("portable"));
  CHECK_EQ(std::string(current_kernel()), "portable");
  CHECK(select_kernel(kernels().back()));
}

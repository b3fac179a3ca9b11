// Every slice equals the same bytes of the full decode, whichever way it is read.
#include <doctest/doctest.h>

#include <algorithm>

#include "pglz/decode.hpp"
#include "pglz/libpglz.h"
#include "pglz/slice.hpp"
#include "slice/counting_source.hpp"
#include "support/files.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/ranges.hpp"
#include "support/reference.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

struct Range {
  Place begin;
  Place end;
  std::size_t capacity;

  [[nodiscard]] ConstBytes of(ConstBytes raw) const { return cut_range(raw, begin, end, capacity); }

  /// Through the simplest function that can express it.
  Result read(const Source& source, MutableBytes output, const ReadOptions& options) const {
    if (end.counted_from_end && end.distance == 0) {
      if (!begin.counted_from_end) return decompress_slice(source, begin.distance, output, options);
      if (begin.distance == capacity) return decompress_suffix(source, output, options);
    }
    return decompress_range(source, begin, end, output, options);
  }
};

Range random_range(std::size_t raw_size, Random& random) {
  const auto distance = [&] {
    switch (random.between(0, 9)) {
      case 0:
        return SIZE_MAX - random.size(8);
      case 1:
        return raw_size + random.size(4);
      case 2:
        return raw_size - std::min(raw_size, random.size(13));
      case 3:
      case 4:
        return random.size(14);
      default:
        return random.between(0, raw_size);
    }
  };
  const std::size_t capacity =
      random.percent(10) ? random.between(4094, 4098) : random.size(random.percent(85) ? 9 : 17);
  switch (random.between(0, 3)) {
    case 0:
      return {from_end(capacity), from_end(0), capacity};
    case 1:
      return {{distance(), random.percent(60)}, {distance(), random.percent(60)}, capacity};
    default:
      return {from_start(distance()), from_end(0), capacity};
  }
}

/// Reads random ranges, from memory and through a function, with and without each option, and
/// passes every result to `check`.
template <class Check>
void read_ranges(ConstBytes stream, std::size_t raw_size, std::size_t count, Random& random,
                 const Check& check) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  static GuardedMemory scratch_memory;
  const ConstBytes input = input_memory.place(stream, random.percent(70) ? Edge::end : Edge::start);
  for (std::size_t round = 0; round < count; ++round) {
    CAPTURE(round);
    const Range range = random_range(raw_size, random);
    CountingSource counting{stream};
    const Source source = random.percent(50) ? Source(input) : counting.source();
    ReadOptions options;
    if (random.percent(40)) options.raw_size = raw_size;
    if (random.percent(30)) {
      const std::size_t full = slice_scratch_size(stream.size());
      const std::size_t size =
          random.percent(50) ? full : full - std::min(full - 1, random.size(15));
      options.scratch = scratch_memory.place(size, Edge::end, random.byte());
    }
    for_each_kernel([&] {
      const MutableBytes output = output_memory.place(range.capacity, Edge::end, 0xa5);
      const Result result = range.read(source, output, options);
      REQUIRE_LE(result.size, output.size());
      if (result && options.raw_size == unknown_size) {
        REQUIRE(std::all_of(output.begin() + result.size, output.end(),
                            [](std::uint8_t byte) { return byte == 0xa5; }));
      }
      check(range, result, ConstBytes(output.first(result.size)));
    });
  }
}

void check_slices(ConstBytes stream, ConstBytes raw, std::size_t count, Random& random) {
  read_ranges(stream, raw.size(), count, random,
              [&](const Range& range, const Result& result, ConstBytes bytes) {
                REQUIRE_EQ(result, Result{.size = range.of(raw).size()});
                REQUIRE(same_bytes(bytes, range.of(raw)));
              });
}

}  // namespace

TEST_CASE("small generated streams") {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const StreamBuilder value = random_stream(random.size(17), random);
    check_slices(value.stream, value.raw, 8, random);
  }
}

TEST_CASE("generated streams that are large enough to skip in") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    StreamBuilder value;
    const std::size_t raw_size = random.between(600'000, 1'500'000);
    // Stretches of literals end the chains, so that most traces succeed.
    while (value.raw.size() < raw_size) {
      value.literals(random.between(0, 8000), random);
      extend(value, value.raw.size() + random.size(15), random_shape(random), random);
    }
    check_slices(value.stream, value.raw, 12, random);
  }
}

TEST_CASE("real data") {
  Buffer all;
  while (all.size() < 1'500'000) {
    for (const Buffer& data : real_data()) all.insert(all.end(), data.begin(), data.end());
  }
  Random random(1);
  check_slices(reference::compress(all), all, 60, random);
}

TEST_CASE("streams that never resynchronise") {
  Random random(2);
  StreamBuilder zeros;
  for (std::size_t i = 0; i < 700'000; ++i) zeros.literal(0);
  StreamBuilder run;
  run.literals(8, random);
  while (run.raw.size() < 3'000'000) run.match(1, 273);
  for (StreamBuilder* value : {&zeros, &run}) {
    check_slices(value->stream, value->raw, 15, random);
    value->literals(3000, random);
    check_slices(value->stream, value->raw, 15, random);
  }
}

TEST_CASE("long runs of one byte, which are passed over without copying") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    StreamBuilder value;
    while (value.raw.size() < 400'000) {
      value.literals(random.between(1, 3), random);
      // The run is just about a window long when matches start to reach anywhere in the window.
      extend(value, value.raw.size() + random.between(3800, 4400),
             {.match_percent = 100, .max_offset = 1}, random);
      extend(value, value.raw.size() + random.size(17), {.match_percent = 100}, random);
    }
    check_slices(value.stream, value.raw, 20, random);
  }
}

TEST_CASE("a chain that reaches byte 0") {
  Random random(3);
  StreamBuilder value;
  value.literals(4095, random);
  while (value.raw.size() < 800'000) value.match(4095, 3).literals(4092, random);
  value.match(4095, 3);
  check_slices(value.stream, value.raw, 30, random);
  Buffer last(3);
  CHECK(decompress_suffix(value.stream, last));
  CHECK(same_bytes(last, {value.raw.data(), 3}));
}

TEST_CASE("damage is met safely, and what is reported is the first damage") {
  std::size_t reported = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const StreamBuilder value = random_stream(seed % 15 == 0 ? 900'000 : random.size(17), random);
    const Buffer stream = damage(value.stream, random);
    const Result verdict = validate(stream);
    Buffer valid(verdict.size);
    REQUIRE(decompress_prefix(stream, valid));
    if (verdict) check_slices(stream, valid, 4, random);
    read_ranges(stream, value.raw.size(), 6, random,
                [&](const Range& /*range*/, const Result& result, ConstBytes /*bytes*/) {
                  if (result) return;
                  ++reported;
                  REQUIRE_FALSE(verdict);
                  REQUIRE_EQ(result, Result{verdict.status, 0, verdict.position});
                });
  }
  CHECK_GT(reported, 100);
}

TEST_CASE("a read from the start reports any damage before its end, and none after") {
  Random random(4);
  StreamBuilder value;
  extend(value, 700'000, {.match_percent = 10, .max_length = 9}, random);
  const std::size_t valid = value.raw.size();
  const std::size_t position = value.match(0, 3).stream.size() - 2;
  value.literals(100'000, random);
  for_each_kernel([&] {
    Buffer output(100);
    CHECK_EQ(decompress_slice(value.stream, valid - 100, output), Result{.size = 100});
    for (const std::size_t offset : {valid - 99, valid + 90'000}) {
      CHECK_EQ(decompress_slice(value.stream, offset, output),
               Result{Status::zero_offset, 0, position});
    }
  });
}

TEST_CASE("the C interface") {
  Random random(5);
  const StreamBuilder value = random_stream(60000, random);
  const ConstBytes raw = value.raw;
  const ConstBytes stream = value.stream;
  Buffer output(100);
  std::size_t written = 1;
  const auto slice = [&](std::size_t offset, std::size_t length) {
    return libpglz_decompress_slice(stream.data(), stream.size(), offset, output.data(), length,
                                    &written);
  };
  CHECK_EQ(slice(777, 100), LIBPGLZ_OK);
  CHECK(same_bytes({output.data(), written}, raw.subspan(777, 100)));
  // A length that overflows means "to the end".
  CHECK_EQ(slice(raw.size() - 5, SIZE_MAX), LIBPGLZ_OK);
  CHECK(same_bytes({output.data(), written}, raw.last(5)));
  CHECK_EQ(slice(SIZE_MAX, 100), LIBPGLZ_OK);
  CHECK_EQ(written, 0);
  CHECK_EQ(libpglz_decompress_suffix(stream.data(), stream.size(), output.data(), 100, &written),
           LIBPGLZ_OK);
  CHECK(same_bytes({output.data(), written}, raw.last(100)));
  CHECK_EQ(libpglz_decompress_suffix(nullptr, 0, output.data(), 100, &written), LIBPGLZ_OK);
  CHECK_EQ(written, 0);

  CountingSource counting{stream};
  const libpglz_source source{nullptr, stream.size(), CountingSource::read, &counting};
  libpglz_read_options options{};
  options.raw_size = raw.size();
  CHECK_EQ(libpglz_read_slice(&source, 50000, output.data(), 100, &options).size, 100);
  CHECK(same_bytes(output, raw.subspan(50000, 100)));
  CHECK_EQ(libpglz_read_suffix(&source, output.data(), 100, nullptr).size, 100);
  CHECK(same_bytes(output, raw.last(100)));
  options.cancel.requested = [](void* /*context*/) { return true; };
  CHECK_EQ(libpglz_read_slice(&source, 50000, output.data(), 100, &options).status,
           LIBPGLZ_CANCELLED);
}

#include "pglz/index.hpp"

#include <doctest/doctest.h>

#include "pglz/decode.hpp"
#include "pglz/libpglz.h"
#include "pglz/slice.hpp"
#include "slice/counting_source.hpp"
#include "support/files.hpp"
#include "support/forgery.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

Buffer index_of(const Source& stream, std::size_t raw_size, std::size_t spacing) {
  Buffer index(index_bound(raw_size, spacing));
  const Result result = build_index(stream, index, spacing);
  REQUIRE(result);
  index.resize(result.size);
  return index;
}

StreamBuilder mixed_value(std::size_t raw_size) {
  Random random(1);
  StreamBuilder value;
  extend(value, raw_size, {.match_percent = 30, .max_length = 30}, random);
  return value;
}

}  // namespace

TEST_CASE("indexed slices are right at any spacing") {
  GuardedMemory memory;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const std::size_t spacing = min_index_spacing + random.size(15);
    StreamBuilder value = random_stream(random.size(18), random);
    // A value that ends exactly where a checkpoint would be.
    if (seed % 5 == 0) value.literals(spacing - value.raw.size() % spacing, random);
    const ConstBytes raw = value.raw;
    const Buffer saved = index_of(value.stream, raw.size(), spacing);
    for_each_kernel([&] {
      CountingSource counting{value.stream};
      const Source source = random.percent(50) ? Source(value.stream) : counting.source();
      REQUIRE(same_bytes(index_of(source, raw.size(), spacing), saved));
      SeekIndex index;
      REQUIRE(index.load(saved, source));
      CHECK(index.verify(source));
      CHECK_EQ(index.raw_size(), raw.size());
      for (std::size_t round = 0; round < 6; ++round) {
        std::size_t offset = random.between(0, raw.size() + 5);
        if (round % 2 == 0) offset = offset / spacing * spacing;
        const MutableBytes output = memory.place(random.size(14), Edge::end);
        const ConstBytes rest = raw.subspan(std::min(offset, raw.size()));
        const Result slice = decompress_slice(source, offset, output, {.index = &index});
        REQUIRE(slice);
        CHECK(
            same_bytes(output.first(slice.size), rest.first(std::min(rest.size(), output.size()))));
        const Result suffix = decompress_suffix(source, output, {.index = &index});
        CHECK(same_bytes(output.first(suffix.size), raw.last(std::min(raw.size(), output.size()))));
      }
    });
  }
}

TEST_CASE("the default index is small, and a read fetches one stretch") {
  const StreamBuilder value = mixed_value(3'000'000);
  const Buffer saved = index_of(value.stream, value.raw.size(), default_index_spacing);
  for (const std::size_t size : {std::size_t{2048}, default_index_spacing + 1, value.raw.size()}) {
    CHECK_LE(index_bound(size), size * 4 / 100);
  }
  CHECK_EQ(index_bound(SIZE_MAX - 1, min_index_spacing), SIZE_MAX);
  SeekIndex index;
  REQUIRE(index.load(saved, value.stream));
  CountingSource counting{value.stream};
  Buffer output(100);
  CHECK(decompress_slice(counting.source(), 2'000'000, output, {.index = &index}));
  CHECK_LT(counting.highest - counting.lowest, default_index_spacing);
}

TEST_CASE("restart points need no windows") {
  Random random(2);
  StreamBuilder value;
  for (std::size_t part = 1; part <= 10; ++part) {
    value.literals(97, random);
    while (value.raw.size() + 50 <= part * 4096) value.match(97, 50);
    value.literals(part * 4096 - value.raw.size(), random);
  }
  CHECK_EQ(index_of(value.stream, value.raw.size(), 4096).size(), 56 + 9 * 28);
}

TEST_CASE("an index saved in format version 1 still opens, and is still what we write") {
  const Buffer chunk = read_file(corpus_path("samples/inline_pglz_jsonb.datum"));
  const ConstBytes stream = ConstBytes(chunk).subspan(8);
  const Buffer raw = read_file(corpus_path("samples/inline_pglz_jsonb.plain"));
  const Buffer saved = read_file(corpus_path("index-v1/inline_pglz_jsonb.index"));
  CHECK(same_bytes(index_of(stream, raw.size(), 1024), saved));
  SeekIndex index;
  REQUIRE(index.load(saved, stream));
  CHECK(index.verify(stream));
  Buffer output(400);
  for (std::size_t offset = 0; offset + 400 < raw.size(); offset += 400) {
    CHECK(decompress_slice(stream, offset, output, {.index = &index}));
    CHECK(same_bytes(output, {&raw[offset], 400}));
  }
}

TEST_CASE("a damaged index is refused") {
  const StreamBuilder value = mixed_value(3000);
  const Buffer saved = index_of(value.stream, value.raw.size(), 1024);
  GuardedMemory memory;
  SeekIndex index;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    const MutableBytes flipped = memory.place(saved, Edge::end);
    flipped[at] ^= 1U << at % 8;
    CHECK_EQ(index.load(flipped, value.stream).status, Status::damaged_index);
    CHECK_EQ(index.load(memory.place({saved.data(), at}, Edge::end), value.stream).status,
             Status::damaged_index);
  }
  Buffer output(10);
  CHECK_EQ(decompress_slice(value.stream, 0, output, {.index = &index}).status,
           Status::invalid_argument);
  CHECK_EQ(index.verify(value.stream).status, Status::invalid_argument);

  Buffer future = saved;
  future[8] = 2;
  forge_checksum(future);
  CHECK_EQ(index.load(future, value.stream).status, Status::unsupported);
}

TEST_CASE("an index with a forged checksum can't lead a read out of bounds") {
  const StreamBuilder value = mixed_value(6000);
  const Buffer saved = index_of(value.stream, value.raw.size(), 1024);
  GuardedMemory index_memory;
  GuardedMemory stream_memory;
  const ConstBytes stream = stream_memory.place(value.stream, Edge::end);
  Random random(3);
  std::size_t refused = 0;
  for (std::size_t round = 0; round < 4000; ++round) {
    Buffer forged = saved;
    const std::size_t at =
        random.percent(20) ? random.between(8, 47) : saved.size() - random.between(9, 8 + 5 * 28);
    forged[at] = random.percent(30) ? 0 : random.byte();
    forge_checksum(forged);
    SeekIndex index;
    if (!index.load(index_memory.place(forged, round % 2 == 0 ? Edge::end : Edge::start), stream)) {
      ++refused;
      continue;
    }
    Buffer output(300);
    for (std::size_t offset = 0; offset < 7000; offset += 1024) {
      CHECK_LE(decompress_slice(stream, offset, output, {.index = &index}).size, output.size());
    }
  }
  CHECK_GT(refused, 1000);
}

TEST_CASE("each field of a checkpoint is refused one past its limit") {
  // One checkpoint, inside a match, with a window of 1000 bytes.
  Random random(5);
  const Buffer stream = StreamBuilder().literals(1000, random).match(1000, 100).stream;
  const Buffer saved = index_of(stream, 1100, 1024);
  const std::size_t checkpoint = saved.size() - 8 - 28;
  struct Field {
    std::size_t at;
    std::size_t limit;
  };
  for (const Field field : {Field{0, stream.size()}, Field{8, 48}, Field{16, 1000}, Field{18, 511},
                            Field{20, 1000}, Field{22, 272}}) {
    CAPTURE(field.at);
    for (const std::size_t number : {field.limit, field.limit + 1}) {
      Buffer forged = saved;
      forged[checkpoint + field.at] = number % 256;
      forged[checkpoint + field.at + 1] = number / 256;
      forge_checksum(forged);
      CHECK_EQ(SeekIndex().load(forged, stream),
               number == field.limit ? Result{} : Result{Status::damaged_index, 0, checkpoint});
    }
  }
}

TEST_CASE("the index of another stream is refused") {
  Random random(4);
  const Buffer stream = StreamBuilder().literals(8192, random).stream;
  const Buffer saved = index_of(stream, 8192, 1024);
  const auto changed_at = [&](std::size_t at) {
    Buffer other = stream;
    other[at] ^= 1U;
    return other;
  };
  SeekIndex index;
  CHECK_EQ(index.load(saved, ConstBytes(stream).subspan(9)).status, Status::index_mismatch);
  CHECK_EQ(index.load(saved, changed_at(1)).status, Status::index_mismatch);
  CHECK_EQ(index.load(saved, changed_at(stream.size() - 1)).status, Status::index_mismatch);

  // The cheap check misses the middle. A read sees a change at its checkpoint, and verify() any.
  const Buffer at_checkpoint = changed_at(2048 / 8 * 9 + 1);
  REQUIRE(index.load(saved, at_checkpoint));
  Buffer output(10);
  CHECK_EQ(decompress_slice(at_checkpoint, 2500, output, {.index = &index}).status,
           Status::index_mismatch);
  CHECK_EQ(decompress_slice(ConstBytes(stream).first(900), 5, output, {.index = &index}).status,
           Status::index_mismatch);
  CHECK_EQ(index.verify(changed_at(3001)).status, Status::index_mismatch);
}

TEST_CASE("building fails cleanly") {
  StreamBuilder value = mixed_value(20000);
  const std::size_t size = index_of(value.stream, value.raw.size(), 4096).size();
  GuardedMemory memory;
  for (const std::size_t capacity : {std::size_t{0}, std::size_t{55}, size / 2, size - 1}) {
    CHECK_EQ(build_index(value.stream, memory.place(capacity, Edge::end), 4096).status,
             Status::output_too_small);
  }
  const MutableBytes exact = memory.place(size, Edge::end);
  CHECK_EQ(build_index(value.stream, exact, 4096), Result{.size = size});
  CHECK_EQ(build_index(value.stream, exact, 1023).status, Status::invalid_argument);
  CHECK_EQ(build_index(value.stream, exact, 4096, {[](void* /*context*/) { return true; }}).status,
           Status::cancelled);
  CountingSource failing{value.stream, 1};
  CHECK_EQ(build_index(failing.source(), exact, 4096).status, Status::source_failed);
  value.match(0, 3);
  CHECK_EQ(build_index(value.stream, exact, 4096),
           Result{Status::zero_offset, 0, value.stream.size() - 2});
}

TEST_CASE("damage just after a checkpoint's place is not taken for a lack of room") {
  for (const std::size_t offset : {0, 1025}) {
    Random random(1);
    StreamBuilder value;
    value.literals(1024, random).match(offset, 3);
    Buffer saved(index_bound(value.raw.size(), 1024));
    const Status status = offset == 0 ? Status::zero_offset : Status::offset_before_start;
    CHECK_EQ(build_index(value.stream, saved, 1024), Result{status, 0, value.stream.size() - 2});
  }
}

TEST_CASE("indexes in C") {
  const StreamBuilder value = mixed_value(400'000);
  const libpglz_source source{value.stream.data(), value.stream.size(), nullptr, nullptr};
  Buffer saved(libpglz_index_bound(value.raw.size(), 0));
  const libpglz_result built = libpglz_build_index(&source, saved.data(), saved.size(), 0, nullptr);
  REQUIRE_EQ(built.status, LIBPGLZ_OK);
  libpglz_index index;
  REQUIRE_EQ(libpglz_index_load(&index, saved.data(), built.size, &source).status, LIBPGLZ_OK);
  CHECK_EQ(index.raw_size, value.raw.size());
  CHECK_EQ(libpglz_index_verify(&index, &source, nullptr).status, LIBPGLZ_OK);
  libpglz_read_options options{};
  options.index = &index;
  Buffer output(100);
  CHECK_EQ(libpglz_read_slice(&source, 300'000, output.data(), 100, &options).size, 100);
  CHECK(same_bytes(output, {&value.raw[300'000], 100}));
  CHECK_EQ(libpglz_index_load(&index, saved.data(), 60, &source).status, LIBPGLZ_DAMAGED_INDEX);
}

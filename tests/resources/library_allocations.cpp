// Every allocation of the library, failed in turn. The test library_symbols knows which of its
// files allocate, so that none is left out here.
#include <doctest/doctest.h>

#include "pglz/pglz.hpp"
#include "resources/failing_allocator.hpp"
#include "support/compression.hpp"
#include "support/printing.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

enum class OnFailure { reports_it, carries_on };

/// `call` writes `expected` to its buffer, unless it reports a lack of memory. Returns how often it
/// allocates.
template <class Call>
std::size_t allocations_of(ConstBytes expected, OnFailure on_failure, const Call& call) {
  return fail_each_allocation([&](std::size_t first, bool lasting) {
    CAPTURE(first);
    Buffer output(expected.size());
    Result result;
    {
      const FailingAllocator allocator(first, lasting);
      result = call(MutableBytes(output));
    }
    if (FailingAllocator::has_struck() && on_failure == OnFailure::reports_it) {
      CHECK_EQ(result, Result{Status::out_of_memory});
    } else {
      CHECK_EQ(result, Result{.size = expected.size()});
      CHECK(same_bytes(output, expected));
    }
  });
}

template <class Call>
std::size_t allocations_of(ConstBytes expected, const Call& call) {
  return allocations_of(expected, OnFailure::reports_it, call);
}

TEST_CASE("compression") {
  const Buffer text = words(5000);
  for (const Level level : all_levels) {
    const CompressOptions options{.level = level};
    const Buffer stream = compressed(text, options);
    const auto plain_call = [&](MutableBytes output) { return compress(text, output, options); };
    CHECK_EQ(allocations_of(stream, plain_call), level == Level::best ? 1 : 0);

    Buffer memory(Compressor::memory_size(level, text.size()));
    const auto in = [&](MutableBytes room) {
      return [&, room](MutableBytes output) {
        return Compressor(options, room).compress(text, output);
      };
    };
    CHECK_EQ(allocations_of(stream, in({})), 1);
    CHECK_EQ(allocations_of(stream, in(memory)), 0);
  }
}

TEST_CASE("a compressor that could not grow works again") {
  const Buffer text = words(50'000);
  Buffer stream(compress_bound(text.size()));
  Compressor compressor({.level = Level::best});
  REQUIRE(compressor.compress(ConstBytes(text).first(100), stream));
  Result result;
  {
    const FailingAllocator allocator(0, true);
    result = compressor.compress(text, stream);
  }
  CHECK_EQ(result.status, Status::out_of_memory);
  stream.resize(compressor.compress(text, stream).size);
  CHECK(stream == compressed(text, {.level = Level::best}));
}

TEST_CASE("decoding") {
  const Buffer text = words(100'000);
  const Buffer stream = compressed(text, {});
  CHECK_EQ(allocations_of(text, [&](MutableBytes output) { return decompress(stream, output); }),
           0);

  const auto streaming_in = [&](MutableBytes memory) {
    return [&, memory](MutableBytes output) {
      StreamDecoder decoder(0, memory);
      decoder.reset(text.size());
      const Status status = decoder.decode(stream, output).status;
      const Result result = decoder.finish();
      return status == result.status ? result : Result{Status::invalid_argument};
    };
  };
  Buffer memory(StreamDecoder::memory_size());
  CHECK_EQ(allocations_of(text, streaming_in({})), 1);
  CHECK_EQ(allocations_of(text, streaming_in(memory)), 0);
}

TEST_CASE("slices decode if they get no memory, and indexes need none") {
  const Buffer text = words(2'000'000);
  const Buffer stream = compressed(text, {});
  Buffer saved(index_bound(text.size()));
  saved.resize(build_index(stream, saved).size);
  CHECK_EQ(allocations_of(saved, [&](MutableBytes output) { return build_index(stream, output); }),
           0);
  SeekIndex index;
  REQUIRE(index.load(saved, stream));
  Buffer scratch(slice_scratch_size(stream.size()));

  for (const Place begin : {from_start(900'000), from_end(100)}) {
    const ConstBytes expected = ConstBytes(text).subspan(
        begin.counted_from_end ? text.size() - begin.distance : begin.distance, 100);
    const auto with = [&](const ReadOptions& options) {
      return allocations_of(expected, OnFailure::carries_on, [&](MutableBytes output) {
        return decompress_range(stream, begin, from_end(0), output, options);
      });
    };
    CHECK_EQ(with({}), 1);
    CHECK_EQ(with({.scratch = scratch}), 0);
    CHECK_EQ(with({.scratch = {scratch.data(), 10}}), 0);
    CHECK_EQ(with({.index = &index}), 0);
  }
}

TEST_CASE("stored values") {
  struct Case {
    const char* sample;
    std::size_t for_whole;
    std::size_t for_slice;
  };
  for (const Case& test : {Case{"inline_pglz_text", 0, 0}, Case{"external_raw_bytea", 0, 0},
                           Case{"external_pglz_text", 1, 0}, Case{"inline_lz4_text", 0, 1},
                           Case{"external_lz4_text", 1, 2}}) {
    const std::string name = test.sample;
    CAPTURE(name);
    if (name.find("lz4") != name.npos && !toast::supports(toast::Method::lz4)) continue;
    StoredValue value = sample(name);
    value.fetched.reserve(1000);  // So that the fetch function doesn't allocate.
    const toast::Options options = value.options();
    const auto whole = [&](MutableBytes output) {
      return toast::decompress(value.datum, output, options);
    };
    const auto suffix = [&](MutableBytes output) {
      return toast::decompress_suffix(value.datum, output, options);
    };
    CHECK_EQ(allocations_of(value.plain, whole), test.for_whole);
    CHECK_EQ(allocations_of(ConstBytes(value.plain).last(100), suffix), test.for_slice);
  }
}

TEST_CASE("a value is not stored plain for lack of memory") {
  const Buffer text = words(10'000);
  const toast::StoreOptions options{.compression = {.level = Level::best}, .threshold = 9000};
  const Buffer datum = stored(text, options).datum;
  toast::Header header;
  CHECK_EQ(
      allocations_of(
          datum, [&](MutableBytes output) { return toast::store(text, output, header, options); }),
      1);
}

}  // namespace
}  // namespace pglz::test

// External values: which chunks are fetched, and what is said of bad ones.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "pglz/toast.hpp"
#include "support/chunks.hpp"
#include "support/files.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using Numbers = std::vector<std::size_t>;

constexpr std::size_t chunk_size = toast::default_chunk_size;

/// The chunks that a slice asks for, in order.
Numbers fetched_by(StoredValue& value, std::size_t offset, std::size_t length) {
  value.fetched.clear();
  value.calls = 0;
  Buffer output(length);
  REQUIRE(toast::decompress_slice(value.datum, offset, output, value.options()) ==
          Result{Status::ok, length});
  REQUIRE(same_bytes(output, ConstBytes(value.plain).subspan(offset, length)));
  return value.fetched;
}

/// Also checks that what it calls valid is.
Result decompress(StoredValue& value) {
  Buffer output(value.plain.size());
  const Result result = toast::decompress(value.datum, output, value.options());
  REQUIRE(std::equal(output.data(), output.data() + result.size, value.plain.data()));
  return result;
}

TEST_CASE("chunks may have any size and come in any order") {
  for (const std::size_t size : {1, 3, 972, 2000, 4044, 8140, 16384, 16385, 1000000}) {
    CAPTURE(size);
    const std::size_t raw_size = size < 100 ? 9000 : 60000;
    for (const Buffer& plain : {words(raw_size), noise(raw_size)}) {
      StoredValue value = stored(plain, {}, size);
      std::shuffle(value.chunks.begin(), value.chunks.end(), std::minstd_rand(size));
      check_reads(value);
    }
  }
}

TEST_CASE("a plain value's slice fetches exactly its chunks, in one call") {
  StoredValue value = stored(noise(100000));
  CHECK(fetched_by(value, 0, 0) == Numbers{});
  CHECK(fetched_by(value, 0, chunk_size) == Numbers{0});
  CHECK(fetched_by(value, 99999, 1) == Numbers{50});
  CHECK(fetched_by(value, 8 * chunk_size - 1, chunk_size + 2) == Numbers{7, 8, 9});
  CHECK(value.calls == 1);
}

TEST_CASE("a compressed value is fetched once, and its prefix only from the first few chunks") {
  StoredValue value = stored(words(2000000));
  REQUIRE(value.chunks.size() > 500);
  CHECK(decompress(value));
  CHECK(value.fetched.size() == value.chunks.size());
  CHECK(value.calls == 1);

  const Numbers prefix = fetched_by(value, 0, 100);
  CHECK((prefix == Numbers{0} || prefix == Numbers{0, 1}));

  const Numbers half = fetched_by(value, 0, 1000000);
  CHECK(half.size() < value.chunks.size() * 6 / 10);
  CHECK(std::adjacent_find(half.begin(), half.end(), std::greater_equal<>()) == half.end());
}

TEST_CASE("a suffix whose trace is short fetches only the last few chunks") {
  // Each random phrase is there twice, so every byte is a literal or one step from one.
  const Buffer random = noise(1000000);
  Buffer plain;
  for (auto phrase = random.begin(); phrase != random.end(); phrase += 20) {
    for (int copy = 0; copy < 2; ++copy) plain.insert(plain.end(), phrase, phrase + 20);
  }
  StoredValue value = stored(plain);
  const std::size_t count = value.chunks.size();
  REQUIRE(count > 500);
  REQUIRE(count * chunk_size < plain.size());

  const auto first_of = [](const Numbers& numbers) {
    return *std::min_element(numbers.begin(), numbers.end());
  };
  const Numbers suffix = fetched_by(value, plain.size() - 100, 100);
  CHECK(suffix.size() <= 6);
  CHECK(first_of(suffix) >= count - 6);

  const Numbers late = fetched_by(value, plain.size() / 10 * 9, 100);
  CHECK(late.size() < count / 4);
  CHECK(first_of(late) > count * 8 / 10);
}

TEST_CASE("an lz4 prefix needs only the first chunk, unless a length runs on") {
  if (!toast::supports(toast::Method::lz4)) return;
  StoredValue value = sample("external_lz4_text");
  CHECK(fetched_by(value, 0, 100) == Numbers{0});

  // One literal, a match whose length takes 3001 bytes, and five more literals.
  value.plain.assign(1 + 19 + 3000 * 255 + 5, 'a');
  value.datum = from_hex("011265ac0b00c70b00400100000002000000");
  Buffer block = from_hex(
      "61ac0b40"
      "1f610100");
  block.resize(block.size() + 3000, 255);
  for (const std::uint8_t byte : from_hex("00506161616161")) block.push_back(byte);
  value.chunks = {{0, Buffer(block.begin(), block.begin() + chunk_size)},
                  {1, Buffer(block.begin() + chunk_size, block.end())}};
  CHECK(fetched_by(value, 0, 100) == Numbers{0, 1});
}

TEST_CASE("a missing, repeated or wrong-sized chunk is named, and what precedes it is kept") {
  for (const Buffer& plain : {words(20000), noise(9000)}) {
    const StoredValue good = stored(plain);
    for (std::size_t number = 0; number < good.chunks.size(); ++number) {
      const auto check = [&](Status status, const auto& damage) {
        StoredValue value = good;
        damage(value.chunks);
        const Result result = decompress(value);
        CHECK(result == Result{status, result.size, number});
        CHECK(result.size >= number * chunk_size * 9 / 10);
        CHECK(result.size < plain.size());
        Buffer all(plain.size());
        CHECK(toast::decompress_slice(value.datum, 0, all, value.options()) ==
              Result{status, 0, number});
      };
      check(Status::missing_chunk, [&](auto& chunks) { chunks[number].number = 99; });
      check(Status::repeated_chunk, [&](auto& chunks) {
        chunks.push_back(good.chunks[number]);
        chunks.back().bytes.back() ^= 1U;
      });
      check(Status::wrong_chunk_size, [&](auto& chunks) { chunks[number].bytes.pop_back(); });
      check(Status::wrong_chunk_size, [&](auto& chunks) { chunks[number].bytes.push_back(0); });
    }
  }
}

TEST_CASE("one call refuses a chunk beyond the last, as a server does") {
  const StoredValue value = sample("external_pglz_text");
  const Buffer joined = value.joined_chunks();
  ConstBytes view = joined;
  const auto fetch = [](void* context, const toast::Header& pointer, std::size_t first,
                        std::size_t count, toast::ChunkSink& sink) {
    sink.deliver(3, *static_cast<const ConstBytes*>(context));
    return fetch_from_joined(context, pointer, first, count, sink);
  };
  Buffer output(value.plain.size());
  CHECK(toast::decompress(value.datum, output, {.chunks = {fetch, &view}}).status ==
        Status::surplus_chunk);
}

TEST_CASE("the first chunk must agree with the pointer") {
  for (const std::size_t size : {std::size_t{3}, chunk_size}) {
    StoredValue value = stored(words(9000), {}, size);
    value.chunks[3 / size].bytes[3 % size] ^= 0x40U;
    CHECK(decompress(value) == Result{Status::bad_header, 0, 0});
  }
}

TEST_CASE("an external value needs a fetch function that works") {
  StoredValue value = sample("external_pglz_text");
  Buffer output(value.plain.size());
  CHECK(toast::decompress(value.datum, output).status == Status::invalid_argument);

  toast::Options options = value.options();
  options.chunks.fetch = [](void*, const toast::Header&, std::size_t, std::size_t,
                            toast::ChunkSink&) { return false; };
  CHECK(toast::decompress(value.datum, output, options).status == Status::source_failed);
  CHECK(toast::decompress_suffix(value.datum, output, options).status == Status::source_failed);
  options.chunks.chunk_size = 0;
  CHECK(toast::decompress(value.datum, output, options).status == Status::invalid_argument);
}

TEST_CASE("a slice can be cancelled") {
  StoredValue value = stored(words(2000000));
  Buffer output(value.plain.size());
  const ReadOptions read{.cancel = {[](void*) { return true; }}};
  CHECK(toast::decompress_slice(value.datum, 0, output, value.options(), read).status ==
        Status::cancelled);
}

}  // namespace
}  // namespace pglz::test

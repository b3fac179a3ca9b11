// Loose chunks: their holes and repeats, and what they are taken for without a pointer.
#include <doctest/doctest.h>

#include <algorithm>
#include <string_view>

#include "pglz/libpglz_recover.h"
#include "pglz/recover.hpp"
#include "support/printing.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using recover::Guess;

struct Loose {
  explicit Loose(const std::vector<Chunk>& chunks) {
    for (const Chunk& chunk : chunks) REQUIRE(set.add(chunk.number, chunk.bytes));
  }

  Guess judge(bool byte_order_is_known = true) {
    REQUIRE(set.open_without_pointer(reader, {}, judgement, byte_order_is_known));
    return judgement.guess;
  }

  Buffer read() {
    Buffer value(reader.header().raw_size);
    CHECK(reader.read_all(value));
    return value;
  }

  recover::ChunkSet set;
  toast::Reader reader;
  recover::Judgement judgement;
};

/// Stored as it is, since nothing shrinks noise.
StoredValue file_of(std::string_view magic, std::size_t size) {
  Buffer bytes = noise(size);
  std::copy(magic.begin(), magic.end(), bytes.begin());
  return stored(bytes);
}

TEST_CASE("equal copies of a chunk are harmless, and every other fault is named") {
  StoredValue value = stored(words(30'000));
  const std::size_t size = value.joined_chunks().size();
  const std::size_t count = value.chunks.size();
  const auto fault = [&](std::size_t first = 0) {
    const Result found = Loose(value.chunks).set.check(size, first);
    return Result{found.status, 0, found.position};
  };
  CHECK_FALSE(Loose(value.chunks).set.has_repeats());
  value.chunks.push_back(value.chunks[1]);
  CHECK(fault() == Result{});
  Loose loose(value.chunks);
  CHECK(loose.set.has_repeats());
  REQUIRE(loose.reader.open(value.datum, {.chunks = loose.set.chunks()}));
  CHECK(loose.read() == value.plain);

  value.chunks.back().bytes.back() ^= 1U;
  value.chunks[3].bytes.pop_back();
  value.chunks[5].number = count + 2;
  CHECK(fault() == Result{Status::repeated_chunk, 0, 1});
  CHECK(fault(2) == Result{Status::wrong_chunk_size, 0, 3});
  CHECK(fault(4) == Result{Status::missing_chunk, 0, 5});
  CHECK(fault(6) == Result{Status::surplus_chunk, 0, count + 2});
}

TEST_CASE("files that start like a compressed value are plain") {
  using namespace std::string_view_literals;
  for (const std::string_view magic : {"\x1f\x8b\x08\0\0\0\0\0\0\3"sv, "PK\3\4"sv, "\0\0\1\0"sv}) {
    for (const std::size_t size : {9'000, 900'000}) {
      const StoredValue value = file_of(magic, size);
      Loose loose(value.chunks);
      CHECK(loose.judge(false) == Guess::plain);
      CHECK(loose.judgement.whole);
      CHECK(loose.read() == value.plain);
    }
  }
  const StoredValue unfamiliar = file_of("\0\0\1\0\1"sv, 3000);
  CHECK(Loose(unfamiliar.chunks).judge() == Guess::doubtful);
}

TEST_CASE("chunks without a pointer are never taken for more than they show") {
  for (const toast::ByteOrder order : {toast::ByteOrder::little, toast::ByteOrder::big}) {
    // This size is plausible in both orders.
    const StoredValue value = stored(words(0x020300), {.byte_order = order});
    Loose loose(value.chunks);
    CHECK(loose.judge(false) == Guess::compressed);
    CHECK(loose.read() == value.plain);
  }
  StoredValue value = stored(words(900'000));
  value.chunks.resize(2);
  Loose start(value.chunks);
  CHECK(start.judge() == Guess::compressed);
  CHECK(start.judgement.whole == Result{Status::missing_chunk, 0, 2});

  value.chunks[0].number = 2;
  Loose headless(value.chunks);
  CHECK(headless.judge() == Guess::unknown);
  toast::SalvageReport report;
  CHECK(recover::salvage(headless.reader, Guess::unknown, {}, report) == Result{});
  CHECK(report.suspect_size == 2 * toast::default_chunk_size);

  value = file_of("", 3 * toast::default_chunk_size);
  Loose full(value.chunks);
  CHECK(full.judge() == Guess::plain);
  CHECK(full.judgement.whole == Result{Status::missing_chunk, 0, 3});
  value.chunks[1].number = 524289;
  CHECK(Loose(value.chunks).set.stored_size() == 3 * toast::default_chunk_size);
}

TEST_CASE("C reads a pointer with its chunks in one call, or from a set") {
  StoredValue value = stored(words(30'000), {}, 2000);
  std::vector<const void*> chunks;
  std::vector<std::size_t> sizes;
  for (const Chunk& chunk : value.chunks) {
    chunks.push_back(chunk.bytes.data());
    sizes.push_back(chunk.bytes.size());
  }
  Buffer output(value.plain.size());
  const auto detoast = [&] {
    return libpglz_detoast(value.datum.data(), value.datum.size(), chunks.data(), sizes.data(),
                           chunks.size(), output.data(), output.size(), nullptr);
  };
  CHECK(detoast().status == LIBPGLZ_OK);
  CHECK(output == value.plain);

  libpglz_chunk_set* set = nullptr;
  libpglz_toast_reader* reader = nullptr;
  libpglz_chunk_set_create(nullptr, nullptr, nullptr, &set);
  libpglz_toast_reader_create(nullptr, nullptr, nullptr, &reader);
  const auto load = [](void* context, std::uint64_t place, std::size_t) {
    return static_cast<const void**>(context)[place];
  };
  libpglz_chunk_set_reset(set, 2000, load, static_cast<void*>(chunks.data()));
  for (std::size_t number = chunks.size(); number-- != 0;) {
    libpglz_chunk_set_add_at(set, number, sizes[number], number);
  }
  libpglz_chunk_set_open(set, reader, value.datum.data(), value.datum.size(), nullptr);
  CHECK(libpglz_toast_reader_validate(reader).size == value.plain.size());
  chunks[2] = nullptr;
  CHECK(libpglz_toast_reader_read_all(reader, output.data(), output.size()).status ==
        LIBPGLZ_SOURCE_FAILED);
  libpglz_toast_reader_destroy(reader);
  libpglz_chunk_set_destroy(set);
  CHECK(detoast().status == LIBPGLZ_MISSING_CHUNK);
  CHECK(detoast().position == 2);
}

}  // namespace
}  // namespace pglz::test

// Salvage, against the true value and against an oracle that knows the true parse.
#include "support/salvage.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "pglz/libpglz_toast.h"
#include "support/compression.hpp"
#include "support/streams.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using toast::Doubt;
using toast::Method;
using Ranges = std::vector<Collected::Range>;

const Buffer& text() {
  static const Buffer value = words(200000);
  return value;
}

LossyValue stored_text(std::set<std::size_t> lost) {
  static const Buffer stream = compressed(text(), {Level::postgres});
  LossyValue value(stream, text().size());
  value.lost = std::move(lost);
  return value;
}

Salvaged with_pointer(LossyValue& value) {
  toast::Reader reader;
  REQUIRE(value.open(reader));
  return Salvaged(reader);
}

Salvaged without_pointer(LossyValue& value) {
  toast::Reader reader;
  REQUIRE(reader.open_stored(value.joined(), {.chunks = {.chunk_size = value.chunk_size}}));
  return Salvaged(reader);
}

TEST_CASE("a whole value is all known") {
  LossyValue value = stored_text({});
  for (const Salvaged& salvaged : {with_pointer(value), without_pointer(value)}) {
    CHECK(salvaged.agrees_with(text()));
    CHECK(salvaged.value.ranges.empty());
    CHECK(salvaged.report.lost_chunks == 0);
    CHECK(salvaged.report.damage);
  }
}

TEST_CASE("wherever a page is lost, nine tenths of what doesn't depend on it are saved") {
  for (const Level level : {Level::postgres, Level::balanced}) {
    LossyValue value(compressed(text(), {level}), text().size());
    for (std::size_t first = 0; first + 4 <= value.chunk_count(); first += 7) {
      CAPTURE(first);
      value.lost = {first, first + 1, first + 2, first + 3};
      const Salvaged salvaged = with_pointer(value);
      CHECK(salvaged.agrees_with(text()));
      CHECK(salvaged.report.lost_chunks == 4);
      CHECK(salvaged.report.unplaced_count == 0);
      CHECK(salvaged.report.known_size * 10 >= value.independent_size() * 9);
      if (first != 0) CHECK(without_pointer(value).value.ranges == salvaged.value.ranges);
    }
  }
}

TEST_CASE("no shape of stream and no set of holes makes a known byte wrong") {
  Random random(15);
  std::size_t past_holes = 0;
  for (int round = 0; round < 400; ++round) {
    CAPTURE(round);
    const StreamBuilder built = random_stream(random.between(2000, 30000), random);
    if (built.stream.size() + 4 >= built.raw.size()) continue;
    LossyValue value(built.stream, built.raw.size());
    value.chunk_size = 5 + random.size(11);
    for (std::size_t holes = random.between(1, 3); holes != 0; --holes) {
      value.lost.insert(random.between(0, value.chunk_count() - 1));
    }
    const Salvaged salvaged = with_pointer(value);
    REQUIRE(salvaged.agrees_with(built.raw));
    CHECK(salvaged.unplaced_occur_in(built.raw));
    CHECK(salvaged.report.damage);
    CHECK(salvaged.report.lost_chunks == value.lost.size());
    CHECK(salvaged.report.known_size <= value.independent_size());
    past_holes += salvaged.unknown.back() == 0 ? 1 : 0;
  }
  CHECK(past_holes > 50);
}

TEST_CASE("a hole may end with the control byte of the longest group") {
  Random random(17);
  for (int round = 0; round < 1000; ++round) {
    StreamBuilder built;
    built.literals(80, random);
    const std::size_t control_at = built.stream.size();
    for (int tag = 0; tag < 8; ++tag) built.match(random.between(1, 80), random.between(18, 273));
    extend(built, built.raw.size() + 2000, {.max_length = 9}, random);
    LossyValue value(built.stream, built.raw.size());
    value.chunk_size = 4 + control_at + 1;
    value.lost = {0};
    const Salvaged salvaged = with_pointer(value);
    CHECK(salvaged.agrees_with(built.raw));
  }
}

TEST_CASE("a stretch without an anchor is given apart") {
  LossyValue value = stored_text({10, 30, 40});
  const std::size_t last = value.chunk_count() - 1;
  bool has_tail = true;
  SUBCASE("between holes") {}
  SUBCASE("before a lost end") {
    value.lost = {10, 30, last};
    has_tail = false;
  }
  for (const Salvaged& salvaged : {with_pointer(value), without_pointer(value)}) {
    CHECK(salvaged.agrees_with(text()));
    CHECK((salvaged.unknown.back() == 0) == has_tail);
    CHECK(salvaged.unknown[text().size() / 3] == 1);
    CHECK(salvaged.report.unplaced_count == 2);
    CHECK(salvaged.report.unplaced_size > text().size() / 3);
    CHECK(salvaged.unplaced_occur_in(text()));
  }
}

TEST_CASE("without a pointer, a stream that ends short with a whole chunk has lost its end") {
  LossyValue value = stored_text({});
  value.lost = {value.chunk_count() - 1};
  const Salvaged salvaged = without_pointer(value);
  CHECK(salvaged.agrees_with(text()));
  CHECK(salvaged.report.lost_chunks == 1);
  CHECK(salvaged.report.known_size == with_pointer(value).report.known_size);
}

TEST_CASE("an uncompressed value keeps every chunk that is left") {
  const Buffer plain = noise(100000);
  LossyValue value(plain, plain.size(), Method::none);
  value.lost = {0, 20, 21};
  toast::Reader reader;
  REQUIRE(reader.open_plain(value.joined()));
  for (const Salvaged& salvaged : {with_pointer(value), Salvaged(reader)}) {
    CHECK(salvaged.agrees_with(plain));
    CHECK(salvaged.value.ranges ==
          Ranges{{0, 1996, Doubt::unknown}, {39920, 3992, Doubt::unknown}});
  }
}

TEST_CASE("an lz4 value keeps its start") {
  if (!toast::supports(Method::lz4)) return;
  const StoredValue real = sample("external_lz4_text");
  const Buffer stored = real.joined_chunks();
  LossyValue value(ConstBytes(stored).subspan(4), real.plain.size(), Method::lz4);
  CHECK(with_pointer(value).value.bytes == real.plain);
  value.chunk_size = 7;
  toast::Reader reader;
  for (std::size_t lost = 1; lost < value.chunk_count(); lost += 3) {
    value.lost = {lost};
    const Salvaged salvaged = with_pointer(value);
    CHECK(salvaged.agrees_with(real.plain));
    CHECK(salvaged.report.damage);
    REQUIRE(value.open(reader));
    CHECK(salvaged.report.known_size >= reader.validate().size);
  }
  value.lost = {};
  value.stored[4] ^= 0x10U;
  CHECK(with_pointer(value).report.known_size == 0);
}

TEST_CASE("damage that shows leaves nothing before it known") {
  Random random(16);
  const Buffer raw = words(20000);
  const Buffer stream = compressed(raw, {Level::postgres});
  toast::Reader reader;
  std::size_t refused = 0;
  for (int round = 0; round < 300; ++round) {
    CAPTURE(round);
    LossyValue value(damage(stream, random), raw.size());
    if (!value.open(reader) || reader.validate()) continue;
    ++refused;
    const Salvaged salvaged(reader);
    CHECK(salvaged.is_consistent(raw.size()));
    CHECK(salvaged.report.known_size == 0);
    CHECK_FALSE(salvaged.report.damage);
  }
  CHECK(refused > 100);
}

TEST_CASE("what follows a bad match is offered, as suspect") {
  LossyValue value = stored_text({});
  std::fill_n(&value.stored[50000], 512, 0);
  value.stored[50100] = 0xff;
  const Salvaged salvaged = with_pointer(value);
  CHECK(salvaged.report.damage.status == Status::zero_offset);
  CHECK(salvaged.report.known_size == 0);
  CHECK(salvaged.report.suspect_size > text().size() / 2);
  CHECK(salvaged.suspect.back() == 1);
  CHECK(salvaged.value.bytes.back() == text().back());
}

TEST_CASE("a raw size that the chunks contradict places nothing as known") {
  LossyValue value = stored_text({});
  SUBCASE("the first chunk has another") {
    value.pointer[2] ^= 1U;
  }
  SUBCASE("the stretches exceed it") {
    value = LossyValue(ConstBytes(value.stored).subspan(4), text().size() - 20000);
    value.lost = {9};
  }
  const Salvaged salvaged = with_pointer(value);
  CHECK(salvaged.report.known_size == 0);
  CHECK(salvaged.report.suspect_size > 0);
  CHECK_FALSE(salvaged.report.damage);
}

TEST_CASE("salvage stops when it is told to, or runs out of memory, at any point") {
  struct Budget {
    std::size_t left = 0;
    std::size_t bytes = 0;
    bool spend() {
      if (left == 0) return false;
      --left;
      return true;
    }
  };
  LossyValue value = stored_text({10, 30});
  Budget budget;
  toast::Allocator allocator;
  Cancel cancel;
  Status expected = Status::cancelled;
  SUBCASE("cancel") {
    cancel = {[](void* context) { return !static_cast<Budget*>(context)->spend(); }, &budget};
  }
  SUBCASE("memory") {
    allocator = {[](void* context, std::size_t size) {
                   static_cast<Budget*>(context)->bytes += size;
                   return static_cast<Budget*>(context)->spend() ? std::malloc(size) : nullptr;
                 },
                 [](void* /*context*/, void* memory) { std::free(memory); }, &budget};
    expected = Status::out_of_memory;
  }
  std::size_t allowed = 1;
  for (;; ++allowed) {
    budget = {allowed};
    toast::Reader reader(allocator);
    reader.set_cancel(cancel);
    REQUIRE(value.open(reader));
    const Salvaged salvaged(reader);
    if (salvaged.result) {
      CHECK(salvaged.agrees_with(text()));
      break;
    }
    CHECK(salvaged.result == Result{expected});
  }
  CHECK(allowed > 2);
  CHECK(budget.bytes < 400000);
}

TEST_CASE("the C interface salvages, and a sink can stop it") {
  const Buffer plain = noise(9000);
  LossyValue value(plain, plain.size(), Method::none);
  value.lost = {1};
  Source joined = value.joined();
  const auto read = [](void* context, size_t offset, void* buffer, size_t size) {
    return static_cast<Source*>(context)->read(offset, {buffer, size});
  };
  const libpglz_source source{nullptr, joined.size(), read, &joined};
  libpglz_toast_reader* reader = nullptr;
  REQUIRE(libpglz_toast_reader_create(nullptr, nullptr, nullptr, &reader).status == LIBPGLZ_OK);
  CHECK(libpglz_toast_reader_open_plain(reader, &source, nullptr).size == 9000);

  Collected collected;
  libpglz_toast_salvage_sink sink{
      [](void* context, const void* bytes, size_t size) {
        return Collected().sink().write(context, {bytes, size});
      },
      [](void* context, size_t offset, size_t size, libpglz_toast_doubt doubt) {
        return Collected().sink().doubt(context, offset, size, static_cast<Doubt>(doubt));
      },
      &collected};
  libpglz_toast_salvage_report report;
  CHECK(libpglz_toast_reader_salvage(reader, &sink, nullptr, &report).size == 9000 - 1996);
  CHECK(report.unknown_size == 1996);
  CHECK(report.lost_chunks == 1);
  CHECK(collected.bytes.back() == plain.back());
  CHECK(collected.ranges == Ranges{{1996, 1996, Doubt::unknown}});

  sink.write = [](void* /*context*/, const void* /*bytes*/, size_t /*size*/) { return false; };
  CHECK(libpglz_toast_reader_salvage(reader, &sink, nullptr, &report).status == LIBPGLZ_CANCELLED);
  libpglz_toast_reader_destroy(reader);
}

}  // namespace
}  // namespace pglz::test

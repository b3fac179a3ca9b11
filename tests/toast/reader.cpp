// An open value: every way to open and read it gives the same bytes and the same verdict.
#include <doctest/doctest.h>

#ifdef PGLZ_WITH_LZ4
#include <lz4.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <map>

#include "pglz/libpglz_toast.h"
#include "pglz/toast_reader.hpp"
#include "support/printing.hpp"
#include "support/reference.hpp"
#include "support/streams.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using toast::Method;
using toast::Reader;

constexpr std::size_t full_chunk = toast::default_chunk_size;

void append_word(Buffer& bytes, std::size_t word) {
  for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(word >> shift);
}

/// An external value with this data, which may be anything that is shorter than `plain`.
StoredValue external(const Buffer& plain, Method method, const Buffer& data) {
  const std::size_t code = std::size_t{method == Method::lz4} << 30U;
  Buffer joined;
  append_word(joined, plain.size() | code);
  joined.insert(joined.end(), data.begin(), data.end());
  StoredValue value;
  value.plain = plain;
  value.datum = {1, 18};
  append_word(value.datum, plain.size() + 4);
  append_word(value.datum, joined.size() | code);
  value.datum.resize(18);
  for (std::size_t at = 0; at < joined.size(); at += full_chunk) {
    const std::uint8_t* start = &joined[at];
    value.chunks.push_back(
        {at / full_chunk, Buffer(start, start + std::min(full_chunk, joined.size() - at))});
  }
  return value;
}

#ifdef PGLZ_WITH_LZ4
Buffer lz4_block(const Buffer& plain) {
  Buffer block(LZ4_compressBound(static_cast<int>(plain.size())));
  block.resize(LZ4_compress_default(
      reinterpret_cast<const char*>(plain.data()), reinterpret_cast<char*>(block.data()),
      static_cast<int>(plain.size()), static_cast<int>(block.size())));
  return block;
}
#endif

/// Text, a long run and noise, so that lz4 has long sequences of both kinds.
Buffer mixed(std::size_t size) {
  Buffer plain = words(size / 2);
  plain.resize(size * 7 / 8, 'z');
  const Buffer tail = noise(size - plain.size());
  plain.insert(plain.end(), tail.begin(), tail.end());
  return plain;
}

std::vector<StoredValue> values_of(std::size_t size) {
  std::vector<StoredValue> values{stored(noise(size)), stored(words(size)), stored(mixed(size))};
#ifdef PGLZ_WITH_LZ4
  for (const Buffer& plain : {words(size), mixed(size)}) {
    const Buffer block = lz4_block(plain);
    if (block.size() + 4 < size) values.push_back(external(plain, Method::lz4, block));
  }
#endif
  return values;
}

Source behind_function(const Buffer& bytes) {
  const Source::Read copy = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    const auto& from = *static_cast<const Buffer*>(context);
    REQUIRE(offset + size <= from.size());
    std::copy_n(&from[offset], size, static_cast<std::uint8_t*>(buffer));
    return true;
  };
  return {bytes.size(), copy, const_cast<Buffer*>(&bytes)};
}

Result stream_all(Reader& reader, Buffer& streamed, std::size_t limit = unknown_size) {
  for (;;) {
    ConstBytes piece;
    const Result result = reader.stream(streamed.size(), piece, limit);
    if (piece.empty()) return result;
    REQUIRE(piece.size() <= limit);
    streamed.insert(streamed.end(), piece.begin(), piece.end());
  }
}

/// Makes calls of every kind, in any order.
void check_calls(Reader& reader, const Buffer& plain, Random& random) {
  const Result whole{Status::ok, plain.size()};
  std::size_t offset = 0;
  for (int call = 0; call < 30; ++call) {
    if (random.percent(70)) offset = random.between(0, plain.size());
    const std::size_t length = std::min(1 + random.size(14), plain.size() - offset);
    const ConstBytes expected = ConstBytes(plain).subspan(offset, length);
    Buffer output(length);
    ConstBytes view;
    if (const std::size_t kind = random.between(0, 29); kind < 14) {
      REQUIRE(reader.read(offset, output) == Result{Status::ok, length});
      REQUIRE(same_bytes(output, expected));
      offset += length;
    } else if (kind < 20) {
      REQUIRE(reader.prefix(offset / 4, view));
      REQUIRE(view.size() >= offset / 4);
      REQUIRE(same_bytes(view, ConstBytes(plain).first(view.size())));
    } else if (kind < 27) {
      REQUIRE(reader.stream(offset, view, std::max<std::size_t>(length, 1)));
      REQUIRE(view.empty() == (length == 0));
      REQUIRE(same_bytes(view, expected.first(view.size())));
    } else if (kind == 27) {
      REQUIRE(reader.validate() == whole);
    } else if (kind == 28) {
      output.resize(plain.size());
      REQUIRE(reader.read_all(output) == whole);
      REQUIRE(output == plain);
    } else {
      REQUIRE(reader.detoast(view) == whole);
      toast::Header header;
      REQUIRE(toast::inspect(view, header) == whole);
      REQUIRE(same_bytes(view.subspan(header.header_size), plain));
    }
  }
}

TEST_CASE("one reader reads any value, from any source, with calls in any order") {
  Random random(1);
  Reader reader;
  for (const std::size_t size : {0, 50, 2500, 70'000, 1'300'000}) {
    for (StoredValue& value : values_of(size)) {
      CAPTURE(size);
      const Buffer joined = value.joined_chunks();
      const Result opened{Status::ok, size};
      REQUIRE(reader.open(value.datum, value.options()) == opened);
      check_calls(reader, value.plain, random);
      REQUIRE(reader.open(behind_function(value.datum), value.options()) == opened);
      check_calls(reader, value.plain, random);
      REQUIRE(reader.open(value.datum, joined) == opened);
      check_calls(reader, value.plain, random);
      if (joined.empty() || reader.header().method == Method::none) continue;
      REQUIRE(reader.open_stored(behind_function(joined)) == opened);
      check_calls(reader, value.plain, random);
    }
  }
}

TEST_CASE("a growing prefix fetches each chunk once, and no sooner than it has to") {
  for (StoredValue& value : values_of(400'000)) {
    Reader reader;
    REQUIRE(reader.open(value.datum, value.options()));
    CHECK(value.calls == 0);
    ConstBytes bytes;
    REQUIRE(reader.prefix(100, bytes));
    CHECK(value.fetched == std::vector<std::size_t>{0});
    for (std::size_t size = 100; size < 400'000; size += size / 9) {
      REQUIRE(reader.prefix(size, bytes));
    }
    REQUIRE(reader.detoast(bytes));
    CHECK(same_bytes(bytes.subspan(4), value.plain));
    CHECK(value.fetched.size() == value.chunks.size());
    CHECK(std::is_sorted(value.fetched.begin(), value.fetched.end()));
  }
}

TEST_CASE("a prefix doesn't decode again what it has") {
  for (StoredValue& value : values_of(400'000)) {
    Buffer joined = value.joined_chunks();
    Reader reader;
    REQUIRE(reader.open(value.datum, joined));
    if (reader.header().method == Method::none) continue;
    ConstBytes bytes;
    REQUIRE(reader.prefix(100'000, bytes));
    std::fill_n(joined.begin(), 10'000, 0xff);
    REQUIRE(reader.detoast(bytes));
    CHECK(same_bytes(bytes.subspan(4), value.plain));
  }
}

/// The results of the four whole reads, which must agree but for an overshoot.
Result verdict_of(StoredValue& value, Buffer& output) {
  Reader reader;
  REQUIRE(reader.open(value.datum, value.options()));
  output.assign(value.plain.size(), 0);
  const Result whole = reader.read_all(output);
  Buffer streamed;
  CHECK(stream_all(reader, streamed, 3000).status == whole.status);
  const Result valid = reader.validate();
  CHECK((valid.status == whole.status || (whole && valid.status == Status::overshoot)));
  ConstBytes bytes;
  if (!reader.prefix(output.size() / 2, bytes)) CHECK_FALSE(whole);
  CHECK(reader.detoast(bytes).status == whole.status);
  if (whole) CHECK((streamed == output && same_bytes(bytes.subspan(4), output)));
  return whole;
}

TEST_CASE("a whole read accepts the damaged streams that PostgreSQL does") {
  Random random(2);
  const Buffer plain = words(9000);
  const Buffer good = reference::compress(plain);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    const Buffer stream = damage(good, random);
    if (stream.size() < 200) continue;
    StoredValue value = external(plain, Method::pglz, stream);
    Buffer output;
    Buffer expected(plain.size());
    const Result result = verdict_of(value, output);
    REQUIRE(static_cast<bool>(result) ==
            (reference::decompress_untrusted(stream, expected, true) >= 0));
    if (result) REQUIRE(output == expected);
    refused += result ? 0 : 1;
  }
  CHECK(refused > 300);
}

#ifdef PGLZ_WITH_LZ4
TEST_CASE("a whole read accepts no lz4 block that liblz4 refuses") {
  Random random(3);
  const Buffer plain = mixed(9000);
  const Buffer good = lz4_block(plain);
  int accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    const Buffer block = damage(good, random);
    if (block.size() < 200) continue;
    StoredValue value = external(plain, Method::lz4, block);
    Buffer output;
    if (!verdict_of(value, output)) continue;
    Buffer expected(plain.size());
    REQUIRE(LZ4_decompress_safe(reinterpret_cast<const char*>(block.data()),
                                reinterpret_cast<char*>(expected.data()),
                                static_cast<int>(block.size()), 9000) == 9000);
    REQUIRE(output == expected);
    ++accepted;
  }
  CHECK(accepted > 50);
}
#endif

TEST_CASE("a bare stream is read with its raw size or without") {
  const Buffer plain = words(700'000);
  const Buffer joined = stored(plain).joined_chunks();
  ConstBytes stream = ConstBytes(joined).subspan(4);
  const Source lent(
      stream.size(),
      [](void* context, std::size_t offset, void* buffer, std::size_t size) {
        std::copy_n(&(*static_cast<ConstBytes*>(context))[offset], size,
                    static_cast<std::uint8_t*>(buffer));
        return true;
      },
      &stream);
  Reader reader;
  for (const Source& source : {Source(stream), lent}) {
    for (const std::size_t raw_size : {plain.size(), unknown_size}) {
      REQUIRE(reader.open_stream(source, raw_size));
      CHECK(reader.data().size() == stream.size());
      Buffer output(plain.size() + 1);
      REQUIRE(reader.read(plain.size() - 300, MutableBytes(output).first(200)).size == 200);
      CHECK(reader.read(plain.size() - 100, MutableBytes(output).subspan(200)).size == 100);
      CHECK(same_bytes(ConstBytes(output).first(300), ConstBytes(plain).last(300)));

      REQUIRE(reader.open_stream(source, raw_size));
      ConstBytes datum;
      CHECK(reader.detoast(datum).status ==
            (raw_size == unknown_size ? Status::too_large : Status::ok));
      std::size_t done = 0;
      for (Result step{Status::ok, 1}; step.size != 0;) {
        step = reader.read_as_file(done, MutableBytes(output).subspan(done), done);
        REQUIRE(step);
      }
      CHECK(same_bytes(ConstBytes(output).first(done), plain));
      CHECK(reader.header().raw_size == plain.size());
    }
  }
  REQUIRE(reader.open_stream(stream, plain.size() + 1));
  CHECK(reader.validate().status == Status::truncated_stream);
  const Buffer cut_tag{0x02, 'a', 0x01};
  REQUIRE(reader.open_stream(cut_tag));
  CHECK(reader.validate() == Result{Status::truncated_tag, 1, 2});
}

TEST_CASE("only validation reports a last match that overshoots") {
  StreamBuilder builder;
  builder.literal('a').match(1, 200);
  StoredValue value = external(Buffer(200, 'a'), Method::pglz, builder.stream);
  Buffer output;
  CHECK(verdict_of(value, output));
  Reader reader;
  REQUIRE(reader.open(value.datum, value.options()));
  CHECK(reader.validate().status == Status::overshoot);
}

TEST_CASE("chunks that a server refuses") {
  for (StoredValue& value : values_of(30'000)) {
    const std::size_t count = value.chunks.size();
    Buffer output;
    value.chunks.push_back(value.chunks[1]);
    CHECK(verdict_of(value, output));
    Reader reader;
    reader.refuse_repeats(true);
    REQUIRE(reader.open(value.datum, value.options()));
    CHECK(reader.validate().status == Status::repeated_chunk);

    value.chunks.back().number = count;
    CHECK(verdict_of(value, output) == Result{Status::surplus_chunk, output.size(), count});
    const Buffer too_long = value.joined_chunks();
    REQUIRE(reader.open(value.datum, too_long));
    CHECK(reader.validate().status == Status::surplus_chunk);
  }
}

TEST_CASE("joined chunks whose last ones are missing give no wrong bytes") {
  for (StoredValue& value : values_of(1'300'000)) {
    value.chunks.resize(value.chunks.size() - 3);
    const Buffer joined = value.joined_chunks();
    Buffer output(100);
    const std::size_t last = value.plain.size() - output.size();
    Reader reader;
    REQUIRE(reader.open(value.datum, joined));
    CHECK(reader.read(last, output) == Result{Status::missing_chunk, 0, value.chunks.size()});
    if (reader.header().method == Method::none) continue;

    REQUIRE(reader.open_stored(joined));
    CHECK_FALSE(reader.read(last, output));
    REQUIRE(reader.read(1'000'000, output));
    CHECK(same_bytes(output, ConstBytes(value.plain).subspan(1'000'000, 100)));
  }
}

/// Counts what is live, and can refuse one allocation.
struct Ledger {
  std::map<void*, std::size_t> live;
  std::size_t peak = 0;
  std::size_t calls_until_failure = SIZE_MAX;

  static void* allocate(void* context, std::size_t size) {
    auto& self = *static_cast<Ledger*>(context);
    if (self.calls_until_failure-- == 0) return nullptr;
    void* memory = std::malloc(size);
    self.live[memory] = size;
    std::size_t total = 0;
    for (const auto& block : self.live) total += block.second;
    self.peak = std::max(self.peak, total);
    return memory;
  }

  static void release(void* context, void* memory) {
    static_cast<Ledger*>(context)->live.erase(memory);
    std::free(memory);
  }
};

TEST_CASE("validation takes fixed memory, and goes on after it is cancelled") {
  StoredValue value = stored(words(6'000'000), {.compression = {.level = Level::fast}});
  Ledger ledger;
  {
    Reader reader({Ledger::allocate, Ledger::release, &ledger});
    int polls = 0;
    reader.set_cancel({[](void* count) { return ++*static_cast<int*>(count) == 9; }, &polls});
    REQUIRE(reader.open(value.datum, value.options()));
    CHECK(reader.validate().status == Status::cancelled);
    CHECK(value.fetched.size() < value.chunks.size() / 2);
    CHECK(reader.validate() == Result{Status::ok, value.plain.size()});
  }
  CHECK(ledger.peak < std::size_t{1} << 20U);
  CHECK(ledger.live.empty());
}

TEST_CASE("any allocation of a reader may fail") {
  for (StoredValue& value : values_of(70'000)) {
    for (std::size_t failing = 0;; ++failing) {
      Ledger ledger;
      ledger.calls_until_failure = failing;
      Result result;
      {
        Reader reader({Ledger::allocate, Ledger::release, &ledger});
        ConstBytes bytes;
        result = reader.open(value.datum, value.options());
        if (result) result = reader.prefix(10, bytes);
        if (result) result = reader.detoast(bytes);
        if (result) result = reader.validate();
      }
      CHECK(ledger.live.empty());
      if (result) break;
      REQUIRE(result.status == Status::out_of_memory);
    }
  }
}

TEST_CASE("C: an open value") {
  const StoredValue value = stored(words(30'000));
  const Buffer joined = value.joined_chunks();
  const libpglz_source source{joined.data(), joined.size(), nullptr, nullptr};
  const auto shows = [&](const void* bytes, std::size_t offset, std::size_t size) {
    return size != 0 && same_bytes({bytes, size}, ConstBytes(value.plain).subspan(offset, size));
  };
  Ledger ledger;
  libpglz_toast_reader* reader = nullptr;
  REQUIRE(libpglz_toast_reader_create(Ledger::allocate, Ledger::release, &ledger, &reader).status ==
          LIBPGLZ_OK);
  CHECK(libpglz_toast_reader_validate(reader).status == LIBPGLZ_INVALID_ARGUMENT);
  CHECK(libpglz_toast_reader_open_stored(reader, &source, nullptr).size == 30'000);
  CHECK(libpglz_toast_reader_open_joined(reader, value.datum.data(), 18, &source, nullptr).size ==
        30'000);
  CHECK(libpglz_toast_reader_header(reader).form == LIBPGLZ_FORM_EXTERNAL);

  Buffer output(30'000);
  const void* view = nullptr;
  std::size_t size = libpglz_toast_reader_read(reader, 20'000, output.data(), 50, nullptr).size;
  CHECK(shows(output.data(), 20'000, size));
  size = libpglz_toast_reader_stream(reader, 9000, 70, &view).size;
  CHECK(shows(view, 9000, size));
  size = libpglz_toast_reader_prefix(reader, 500, &view).size;
  CHECK(shows(view, 0, size));
  CHECK(libpglz_toast_reader_read_all(reader, output.data(), output.size()).size == 30'000);
  CHECK(output == value.plain);
  size = libpglz_toast_reader_detoast(reader, &view).size;
  CHECK(shows(static_cast<const char*>(view) + 4, 0, size));

  const libpglz_cancel always{[](void*) { return true; }, nullptr};
  libpglz_toast_reader_set_cancel(reader, &always);
  CHECK(libpglz_toast_reader_validate(reader).status == LIBPGLZ_CANCELLED);
  libpglz_toast_reader_destroy(reader);
  CHECK(ledger.live.empty());
}

TEST_CASE("C: ranges, prefixes, a reset and kernels") {
  const Buffer plain = words(5000);
  const Buffer stream = reference::compress(plain);
  const libpglz_source source{stream.data(), stream.size(), nullptr, nullptr};
  Buffer output(30);
  CHECK(libpglz_read_range(&source, {4950, false}, {20, true}, output.data(), 30, nullptr).size ==
        30);
  CHECK(same_bytes(output, ConstBytes(plain).subspan(4950, 30)));
  const std::size_t needed = libpglz_prefix_input_bound(30, stream.size());
  CHECK(needed < 40);
  CHECK(libpglz_decompress_prefix(stream.data(), needed, output.data(), 30).size == 30);
  CHECK(same_bytes(output, ConstBytes(plain).first(30)));

  Buffer memory(libpglz_stream_decoder_memory_size());
  auto* decoder = libpglz_stream_decoder_init(memory.data(), memory.size(), 1);
  CHECK(libpglz_shows_only_at_end(libpglz_stream_decoder_finish(decoder).status));
  libpglz_stream_decoder_reset(decoder, 0);
  CHECK(libpglz_stream_decoder_finish(decoder).status == LIBPGLZ_OK);

  const char* usual = libpglz_current_kernel();
  CHECK(libpglz_kernel_name(99) == nullptr);
  CHECK(libpglz_select_kernel("none").status == LIBPGLZ_INVALID_ARGUMENT);
  CHECK(libpglz_select_kernel(libpglz_kernel_name(0)).status == LIBPGLZ_OK);
  CHECK(libpglz_current_kernel() == libpglz_kernel_name(0));
  CHECK(libpglz_select_kernel(usual).status == LIBPGLZ_OK);
}

}  // namespace
}  // namespace pglz::test

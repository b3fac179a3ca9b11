// Runs each example of the manual, with the variables that it takes for granted.
#include <doctest/doctest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "pglz/libpglz.h"
#include "pglz/pglz.hpp"
#include "support/files.hpp"
#include "toast/values.hpp"

extern "C" libpglz_status restore_page(const char* header, const char* data, const char* end,
                                       int server_version, char* page);

namespace {

using pglz::test::Buffer;
using pglz::test::same_bytes;

struct Value {
  explicit Value(std::size_t size = 20'000) {
    const Buffer words = pglz::test::words(size);
    text.assign(words.begin(), words.end());
    compressed.resize(pglz::compress_bound(size));
    compressed.resize(pglz::compress(text, compressed).size);
  }

  [[nodiscard]] bool is_held_by(pglz::ConstBytes stream) const {
    std::string copy(text.size(), '\0');
    return pglz::decompress(stream, copy) && copy == text;
  }

  std::string text;
  Buffer compressed;
};

TEST_CASE_FIXTURE(Value, "README") {
#include "examples/README-1.inc"
  CHECK(stream.size() < text.size());
  CHECK(copy == text);
  CHECK(end == text.substr(text.size() - 100));
}

TEST_CASE("api: restoring a page image") {
  const auto sample = [](const std::string& kind) {
    return pglz::test::read_file(pglz::test::corpus_path("samples/wal_fpi_pglz." + kind));
  };
  const Buffer bytes = sample("record");
  const Buffer image = sample("image");
  const std::string record(bytes.begin(), bytes.end());
  const char* header = &record[28];  // As corpus/samples/README.txt says.
  const char* data = &record.at(record.find(std::string(image.begin(), image.end())));
  std::string page(8192, 'x');
  CHECK_EQ(restore_page(header, data, record.data() + record.size(), 18, page.data()), LIBPGLZ_OK);
  CHECK(same_bytes(page, sample("plain")));
  CHECK_NE(restore_page(header, data, data + image.size() - 1, 18, page.data()), LIBPGLZ_OK);
}

TEST_CASE("api: decoding in pieces") {
  const Value value(500'000);
  const std::size_t raw_size = value.text.size();
  const pglz::ConstBytes stream = value.compressed;
  const std::array<pglz::ConstBytes, 2> pieces = {stream.first(7), stream.subspan(7)};
  std::ostringstream out;
#include "examples/api-2.inc"
  CHECK(result);
  CHECK(out.str() == value.text);
}

TEST_CASE_FIXTURE(Value, "compression: one call") {
  const std::string& input = text;
#include "examples/compression-1.inc"
  CHECK(is_held_by(stream));
}

TEST_CASE("compression: in the caller's memory") {
  const Value value(8192);
  const std::string& page = value.text;
  Buffer stream(page.size());
#include "examples/compression-2.inc"
  CHECK(value.is_held_by({stream.data(), result.size}));
}

TEST_CASE("slices: three reads") {
  const Value value(5'100'000);
  const Buffer& stream = value.compressed;
#include "examples/slices-1.inc"
  CHECK(result);
  CHECK(part == value.text.substr(value.text.size() - 300, 100));
}

TEST_CASE_FIXTURE(Value, "slices: from a file") {
  FILE* const temporary = std::tmpfile();
  int file = fileno(temporary);
  const std::size_t stream_size = compressed.size();
  REQUIRE_EQ(write(file, compressed.data(), stream_size), stream_size);
#include "examples/slices-2.inc"
  std::string part(100, '\0');
  CHECK(pglz::decompress_slice(source, 12'345, part));
  CHECK(part == text.substr(12'345, 100));
  std::fclose(temporary);
}

TEST_CASE("slices: with an index") {
  const Value value(500'000);
  const Buffer& stream = value.compressed;
  const std::size_t raw_size = value.text.size();
  const std::size_t offset = 400'000;
  std::string part(100, '\0');
  pglz::Result result;
#include "examples/slices-3.inc"
  CHECK(result);
  CHECK(part == value.text.substr(offset, 100));
}

TEST_CASE("toast: reading") {
  const pglz::test::StoredValue sample = pglz::test::sample("inline_pglz_text");
  const Buffer& datum = sample.datum;
#include "examples/toast-1.inc"
  CHECK(result);
  CHECK(same_bytes(value, sample.plain));
}

TEST_CASE("toast: external values") {
  struct Row {
    std::size_t chunk_seq;
    Buffer chunk_data;
  };
  struct Rows {
    [[nodiscard]] std::span<const Row> find(std::uint64_t /*id*/, std::size_t first,
                                            std::size_t count) const {
      return std::span(all).subspan(first, count);
    }
    std::vector<Row> all;
  } rows;
  const pglz::test::StoredValue sample = pglz::test::sample("external_pglz_text");
  for (const auto& chunk : sample.chunks) rows.all.push_back({chunk.number, chunk.bytes});
  pglz::toast::Options options;
#include "examples/toast-2.inc"
  Buffer value(sample.plain.size());
  CHECK(pglz::toast::decompress(sample.datum, value, options));
  CHECK(value == sample.plain);
}

TEST_CASE_FIXTURE(Value, "toast: writing") {
  const std::string& value = text;
  const std::uint64_t id = 16390;
#include "examples/toast-4.inc"
  REQUIRE(result);
  CHECK_EQ(header.value_id, id);
  std::string copy(text.size(), '\0');
  CHECK(pglz::toast::decompress_stored(
      {&output[header.datum_size], result.size - header.datum_size}, copy));
  CHECK(copy == text);
}

TEST_CASE("reader: streaming") {
  const pglz::test::StoredValue sample = pglz::test::sample("external_pglz_text");
  const Buffer& datum = sample.datum;
  const Buffer joined_chunks = sample.joined_chunks();
  std::ostringstream out;
#include "examples/toast-3.inc"
  CHECK(result);
  CHECK(same_bytes(out.str(), sample.plain));
}

TEST_CASE("jsonb: looking up") {
  pglz::test::StoredValue sample = pglz::test::stored(
      pglz::test::read_file(pglz::test::corpus_path("samples/nested_jsonb.plain")));
  pglz::toast::Reader reader;
  REQUIRE(reader.open(sample.datum, sample.options()));
#include "examples/toast-5.inc"
  CHECK(result);
  CHECK(text == "item 69");
}

TEST_CASE("recovery: salvaging") {
  pglz::test::StoredValue sample = pglz::test::sample("external_raw_bytea");
  sample.chunks.pop_back();
  pglz::toast::Reader reader;
  REQUIRE(reader.open(sample.datum, sample.options()));
#include "examples/toast-6.inc"
  CHECK_EQ(result.size, 2 * 1996);
  std::fill(sample.plain.begin() + 2 * 1996, sample.plain.end(), 0);
  CHECK(same_bytes(value, sample.plain));
}

TEST_CASE("recovery: reading a table's file") {
  const std::string file = pglz::test::corpus_path("tables/s390x.toast");
  const char* const path = file.c_str();
  const char* const xact = nullptr;
  std::vector<std::size_t> numbers;
  const auto keep = [&](const pglz::heap::Chunk& chunk, pglz::heap::State /*state*/) {
    numbers.push_back(chunk.number);
  };
  [&] {
#include "examples/toast-7.inc"
  }();
  CHECK(numbers == std::vector<std::size_t>{0, 1});
}

}  // namespace

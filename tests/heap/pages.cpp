// Pages of every format, and damaged ones.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "pglz/heap.hpp"
#include "pglz/libpglz_heap.h"
#include "support/files.hpp"
#include "support/jsonb_text.hpp"
#include "support/pages.hpp"
#include "support/printing.hpp"
#include "support/streams.hpp"

namespace pglz::test {
namespace {

using heap::Format;
using toast::ByteOrder;

TEST_CASE("every format is detected behind ruined pages, and read") {
  Random random(1);
  for (std::size_t size = heap::min_page_size; size <= heap::max_page_size; size *= 2) {
    for (const Format& format :
         {Format{size, ByteOrder::little, 8}, Format{size, ByteOrder::big, 8},
          Format{size, ByteOrder::little, 4}, Format{size, ByteOrder::big, 4}}) {
      INFO(size, " ", format.byte_order, " ", format.alignment);
      const Buffer page = toast_page(format);
      Buffer file(2 * size);
      std::generate_n(file.begin(), size, [&] { return random.byte(); });
      file.insert(file.end(), page.begin(), page.end());
      Format found;
      REQUIRE(heap::detect_format(file, found) == Result{Status::ok, 1});
      CHECK(found == format);
      CHECK(heap::check_page(file, format).status == Status::garbage_page);
      CHECK(heap::check_page(ConstBytes(file).subspan(size), format).status == Status::zeroed_page);
      REQUIRE(heap::check_page(page, format) == Result{Status::ok, 4});
      for (std::size_t item = 1; item <= 4; ++item) {
        heap::Tuple tuple;
        heap::Chunk chunk;
        REQUIRE(heap::read_tuple(page, item, format, tuple));
        CHECK(tuple.state == heap::State::live);
        CHECK(tuple.xmin == 700);
        REQUIRE(heap::read_chunk(tuple, format, chunk));
        CHECK(chunk.value_id == value_id);
        CHECK(chunk.number == item - 1);
        CHECK(same_bytes(chunk.data, Buffer(heap::chunk_size(format), item)));
      }
    }
  }
}

TEST_CASE("a type's modifiers count where they change how it is stored") {
  heap::Type types[5];
  REQUIRE(heap::parse_types("float(24), float(25), FLOAT, interval day to second(3), dec", types));
  CHECK(std::vector{types[0].size, types[1].size, types[2].size, types[3].size, types[4].size} ==
        std::vector<std::size_t>{4, 8, 8, 16, 0});
}

TEST_CASE("fields are found after an aclitem[] of either alignment, and a pointer with tag 4") {
  heap::Type types[4];
  REQUIRE(heap::parse_types("int, aclitem[], text, bool", types));
  for (const std::size_t padding : {0, 4}) {
    Buffer bytes(28 + padding + 8 + 22 + 1);
    bytes[22] = 24;
    put(bytes, 28 + padding, 4, 8 << 2U, {});
    put(bytes, 36 + padding, 2, 0x0401, {});
    heap::Field fields[4];
    REQUIRE(heap::read_fields({.bytes = bytes, .column_count = 4}, types, {}, fields));
    CHECK(fields[1].bytes.data() == &bytes[28 + padding]);
    CHECK(toast::is_newer_pointer(fields[2].bytes));
  }
}

TEST_CASE("the files of other machines' servers give their row") {
  for (const auto& [machine, expected] : {std::pair{"s390x", Format{8192, ByteOrder::big, 8}},
                                          std::pair{"i386", Format{8192, ByteOrder::little, 4}}}) {
    const std::string path = corpus_path("tables/") + machine;
    const Buffer table = read_file(path + ".table");
    const Buffer chunks = read_file(path + ".toast");
    Format format;
    REQUIRE(heap::detect_format(chunks, format));
    CHECK(format == expected);
    CHECK(heap::check_checksum(table, 0, format) == Result{Status::ok, 8192});
    CHECK(heap::check_checksum(chunks, 0, format) == Result{Status::ok, 8192});

    heap::Tuple tuple;
    Buffer joined;
    for (std::size_t item = 1; item <= heap::check_page(chunks, format).size; ++item) {
      heap::Chunk chunk;
      REQUIRE(heap::read_tuple(chunks, item, format, tuple));
      REQUIRE(heap::read_chunk(tuple, format, chunk));
      CHECK(joined.size() == chunk.number * heap::chunk_size(format));
      joined.insert(joined.end(), chunk.data.begin(), chunk.data.end());
    }

    heap::Type types[4];
    heap::Field fields[4];
    REQUIRE(heap::parse_types("bool, bigint, jsonb, timestamp", types));
    REQUIRE(heap::read_tuple(table, 1, format, tuple));
    REQUIRE(heap::read_fields(tuple, types, format, fields));
    std::string text(21, ' ');
    CHECK(heap::print_field(fields[1], types[1], format, text).size == 14);
    CHECK(text.starts_with("-1234567890123"));
    CHECK(heap::print_field(fields[3], types[3], format, text));
    CHECK(text == "2026-01-02 03:04:05.6");

    toast::Reader reader;
    Buffer value(reader.open(fields[2].bytes, joined, {format.byte_order}).size);
    REQUIRE(reader.read_all(value));
    CHECK(same_bytes(jsonb_text(value, format.byte_order),
                     read_file(corpus_path("tables/doc.json"))));
  }
}

TEST_CASE("chunks have the sizes that servers give them") {
  CHECK(heap::chunk_size({4096}) == 972);
  CHECK(heap::chunk_size({8192}) == 1996);
  CHECK(heap::chunk_size({16384}) == 4044);
  CHECK(heap::chunk_size({32768}) == 8140);
  CHECK(heap::chunk_size({8192, ByteOrder::little, 4}) == 2000);
  CHECK(heap::chunk_size({8000}) == 0);
}

TEST_CASE("each kind of damaged page gets its verdict") {
  const Format format;
  Buffer page = toast_page(format);
  Status expected = Status::torn_page;
  SUBCASE("the second half was never written") {
    std::fill(&page[4096], &page[8191], 0);
  }
  SUBCASE("two items share a tuple") {
    std::copy_n(&page[24], 4, &page[28]);
  }
  SUBCASE("an item runs off the page") {
    put(page, 24, 4, 100U << 17U | 1U << 15U | 8160, format);
  }
  SUBCASE("an item lies in the free space") {
    put(page, 14, 2, 4000, format);
  }
  SUBCASE("the first sector is zeros") {
    std::fill_n(page.begin(), 512, 0);
    expected = Status::garbage_page;
  }
  SUBCASE("the items run past the tuples") {
    put(page, 12, 2, 8000, format);
    expected = Status::garbage_page;
  }
  SUBCASE("it has an index's trailer") {
    put(page, 16, 2, 8176, format);
    expected = Status::foreign_page;
  }
  SUBCASE("it is cut short") {
    page.pop_back();
    expected = Status::truncated_value;
  }
  CHECK(heap::check_page(page, format).status == expected);
}

TEST_CASE("a checksum covers every word, in the server's byte order") {
  const Format little;
  const Format big{.byte_order = ByteOrder::big};
  Buffer page = toast_page(little);
  CHECK(heap::check_checksum(page, 5, little) == Result{Status::ok, 0});
  constexpr std::size_t checksum = 30095;  // What the server's page_checksum() gives.
  put(page, 8, 2, checksum, little);
  REQUIRE(heap::check_checksum(page, 5, little) == Result{Status::ok, page.size()});
  Buffer swapped = page;
  for (std::size_t at = 0; at < page.size(); at += 4) {
    std::reverse(&swapped[at], &swapped[at] + 4);
    page[at] ^= 0x80U;
    CHECK(heap::check_checksum(page, 5, little).status == Status::wrong_checksum);
    page[at] ^= 0x80U;
  }
  put(swapped, 8, 4, checksum << 16U, big);
  CHECK(heap::check_checksum(swapped, 5, big) == Result{Status::ok, page.size()});
}

TEST_CASE("a list of types is read as people write it") {
  heap::Type types[5];
  REQUIRE(heap::parse_types(" INT8,numeric(10, 2) ,timestamp(3) with time zone[],\t-1:d,6:s\n",
                            types) == Result{Status::ok, 5});
  CHECK(types[0] == heap::Type{8, 8, heap::Kind::integer});
  CHECK(types[1] == heap::Type{0, 4, heap::Kind::numeric});
  CHECK(types[2] == heap::Type{0, 8});
  CHECK(types[3] == heap::Type{0, 8});
  CHECK(types[4] == heap::Type{6, 2});
  CHECK(heap::parse_types("int, mood", types) == Result{Status::unsupported, 1, 5});
  CHECK(heap::parse_types("int,int", {types, 1}) == Result{Status::output_too_small, 1, 4});
  for (const char* list :
       {"", "int,", "_", "in", "char(3", "0:i", "-2:c", "4:x", "4:", "99999:i"}) {
    CHECK_MESSAGE(heap::parse_types(list, types).status == Status::unsupported, std::string(list));
  }
}

TEST_CASE("the C interface reads a page, and notices wrong types") {
  const Buffer page = toast_page({4096, ByteOrder::big, 4});
  libpglz_heap_format format;
  REQUIRE(libpglz_heap_detect_format(page.data(), page.size(), &format).size == 1);
  CHECK(libpglz_heap_chunk_size(&format) == 976);
  CHECK(libpglz_heap_check_page(page.data(), page.size(), &format).size == 4);
  CHECK(libpglz_heap_check_checksum(page.data(), 9, 0, &format).status == LIBPGLZ_TRUNCATED_VALUE);
  libpglz_heap_tuple tuple;
  CHECK(libpglz_heap_read_tuple(page.data(), page.size(), 5, &format, &tuple).status ==
        LIBPGLZ_INVALID_ARGUMENT);
  REQUIRE(libpglz_heap_read_tuple(page.data(), page.size(), 3, &format, &tuple).size == 1012);
  libpglz_heap_chunk chunk;
  REQUIRE(libpglz_heap_read_chunk(&tuple, &format, &chunk).size == 976);
  CHECK(chunk.number == 2);

  libpglz_heap_type types[4];
  libpglz_heap_field fields[4];
  REQUIRE(libpglz_heap_parse_types("oid, int, bytea, text", types, 4).size == 4);
  REQUIRE(libpglz_heap_read_fields(&tuple, types, 4, &format, fields).status == LIBPGLZ_OK);
  CHECK(fields[2].size == 980);
  CHECK(fields[3].presence == LIBPGLZ_FIELD_MISSING);
  std::string text(8, ' ');
  CHECK(libpglz_heap_print_field(fields, types, &format, text.data(), 8).status == LIBPGLZ_OK);
  CHECK(text == std::to_string(value_id));
  const libpglz_result cut =
      libpglz_heap_print_field(&fields[2], &types[2], &format, text.data(), 8);
  CHECK(cut.status == LIBPGLZ_OUTPUT_TOO_SMALL);
  CHECK(cut.size == 2 + 2 * 976);
  CHECK(text == "\\x030303");

  for (const char* wrong : {"oid, int, int", "bool, int, bytea", "bigint, int, bytea"}) {
    REQUIRE(libpglz_heap_parse_types(wrong, types, 4).size == 3);
    CHECK(libpglz_heap_read_fields(&tuple, types, 3, &format, fields).status ==
          LIBPGLZ_COLUMN_MISMATCH);
  }
}

}  // namespace
}  // namespace pglz::test

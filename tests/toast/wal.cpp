// WAL page images.
#include <doctest/doctest.h>

#include "pglz/libpglz_toast.h"
#include "pglz/toast.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using toast::PageImage;

constexpr std::size_t page_size = 8192;
constexpr std::size_t hole_offset = 268;
constexpr std::size_t hole_length = 5004;

Result restore(const Buffer& image, const PageImage& header, const Buffer& expected) {
  static GuardedMemory memory;
  const MutableBytes page = memory.place(expected.size(), Edge::end, 0xee);
  const Result result = toast::restore_page(image, header, page);
  if (result) CHECK(same_bytes(page, expected));
  CHECK(result.size == (result ? expected.size() : 0));
  return result;
}

TEST_CASE("a server's page image") {
  Buffer image = read_file(corpus_path("samples/wal_fpi_pglz.image"));
  const Buffer page = read_file(corpus_path("samples/wal_fpi_pglz.plain"));
  const auto status = [&](const PageImage& header) { return restore(image, header, page).status; };

  SUBCASE("is restored under both flag layouts") {
    CHECK(status({15, 0x07, hole_offset, hole_length}) == Status::ok);
    CHECK(status({18, 0x05, hole_offset, hole_length}) == Status::ok);
    CHECK(status({14, 0x07, hole_offset, hole_length}) == Status::ok);
    CHECK(status({140011, 0x03, hole_offset, hole_length}) == Status::ok);
    CHECK(status({90624, 0x03, hole_offset, hole_length}) == Status::ok);
    CHECK(status({150000, 0x05, hole_offset, hole_length}) == Status::ok);
    CHECK(status({1411, 0x03, hole_offset, hole_length}) == Status::invalid_argument);
    CHECK(status({9, 0x03, hole_offset, hole_length}) == Status::ok);
    CHECK(status({14, 0x05, hole_offset, hole_length}) == Status::truncated_value);
    CHECK(status({15, 0x03, hole_offset, hole_length}) == Status::truncated_value);
  }
  SUBCASE("needn't be compressed") {
    image = page;
    CHECK(status({15, 0x02}) == Status::ok);
    image.erase(image.begin() + hole_offset, image.begin() + hole_offset + hole_length);
    CHECK(status({15, 0x03, hole_offset}) == Status::ok);
    CHECK(status({14, 0x05, hole_offset, hole_length}) == Status::ok);
    CHECK(status({15, 0x03, hole_offset, hole_length + 1}) == Status::trailing_input);
  }
  SUBCASE("is refused if its header is wrong") {
    CHECK(status({0, 0x07, hole_offset, hole_length}) == Status::invalid_argument);
    CHECK(status({15, 0x13, hole_offset, hole_length}) ==
          (toast::supports(toast::Method::zstd) ? Status::damaged_zstd : Status::unsupported));
    CHECK(status({15, 0x27, hole_offset, hole_length}) == Status::unsupported);
    CHECK(status({14, 0x09, hole_offset, hole_length}) == Status::unsupported);
    CHECK(status({15, 0x0f, hole_offset, hole_length}) == Status::bad_header);
    CHECK(status({15, 0x06, hole_offset, hole_length}) == Status::bad_header);
    CHECK(status({15, 0x07, 0, hole_length}) == Status::bad_header);
    CHECK(status({15, 0x07, hole_offset, 0}) == Status::bad_header);
    CHECK(status({15, 0x07, page_size - hole_length + 1, hole_length}) == Status::bad_header);
    CHECK(status({15, 0x07, SIZE_MAX, hole_length}) == Status::bad_header);
    CHECK(status({15, 0x07, hole_offset, SIZE_MAX}) == Status::bad_header);
    CHECK(status({15, 0x07, hole_offset, hole_length - 1}) == Status::truncated_stream);
  }
}

TEST_CASE("an image's header is read under both flag layouts, in either byte order") {
  toast::ImageHeader header;
  const auto read = [&](std::string_view hex, int version) {
    return toast::read_image_header(from_hex(hex), version, header);
  };
  CHECK(read("c6030c01038c13", 14) == Result{Status::ok, 7});
  CHECK((header.method == toast::Method::pglz && !header.apply && header.image_size == 966));
  CHECK((header.fields.hole_offset == hole_offset && header.fields.hole_length == hole_length));
  CHECK(read("c6030c01038c13", 15) == Result{Status::ok, 5});
  CHECK((header.method == toast::Method::none && header.apply));
  CHECK((read("c603000002", 90624) && header.apply));
  CHECK((read("c603000002", 10) && !header.apply));
  CHECK(read("c603000012", 190000) == Result{Status::ok, 5});
  CHECK(header.method == toast::Method::zstd);

  CHECK(read("c6030c01", 15) == Result{Status::truncated_value, 0, 4});
  CHECK(read("c6030c01078c", 15) == Result{Status::truncated_value, 0, 6});
  CHECK(read("c6030c01070000", 15) == Result{Status::bad_header, 0, 5});
  CHECK(read("c6030c0106", 15) == Result{Status::bad_header, 0, 2});
  CHECK(read("c60300000c", 15) == Result{Status::bad_header, 0, 4});
  CHECK(read("c603000010", 14) == Result{Status::unsupported, 0, 4});
  CHECK(read("c603000000", 0).status == Status::invalid_argument);

  const Buffer big = from_hex("03c6010c07138c");
  const Buffer image = read_file(corpus_path("samples/wal_fpi_pglz.image"));
  libpglz_toast_image_header parsed;
  REQUIRE(libpglz_toast_read_image_header(big.data(), 7, 15, LIBPGLZ_BIG_ENDIAN, &parsed).size ==
          7);
  CHECK(
      (parsed.method == LIBPGLZ_METHOD_PGLZ && parsed.apply && parsed.image_size == image.size()));
  Buffer page(page_size);
  libpglz_toast_restore_page(image.data(), image.size(), &parsed.fields, page.data(), page_size);
  CHECK(page == read_file(corpus_path("samples/wal_fpi_pglz.plain")));
}

TEST_CASE("a zstd image must fill the page but for its hole") {
  if (!toast::supports(toast::Method::zstd)) return;
  // A frame of one block, which repeats "x" 200 times.
  const Buffer image = from_hex("28b52ffd20c843060078");
  Buffer page(200, 'x');
  page.insert(page.begin() + 24, 56, 0);
  CHECK(restore(image, {15, 0x13, 24, 56}, page));
  CHECK(restore(image, {15, 0x13, 24, 55}, page).status == Status::damaged_zstd);
  CHECK(restore(image, {15, 0x13, 24, 57}, page).status == Status::damaged_zstd);
}

TEST_CASE("a page may have any size, and no hole or one at its end") {
  Buffer page = words(4 * page_size);
  const Buffer image = reference::compress(page);
  CHECK(restore(image, {15, 0x04}, page));
  page.resize(page.size() + 8);
  CHECK(restore(image, {15, 0x05, 4 * page_size, 8}, page));
}

}  // namespace
}  // namespace pglz::test

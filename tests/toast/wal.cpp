// WAL page images.
#include <doctest/doctest.h>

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
    CHECK(status({15, 0x13, hole_offset, hole_length}) == Status::unsupported);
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

TEST_CASE("a page may have any size, and no hole or one at its end") {
  Buffer page = words(4 * page_size);
  const Buffer image = reference::compress(page);
  CHECK(restore(image, {15, 0x04}, page));
  page.resize(page.size() + 8);
  CHECK(restore(image, {15, 0x05, 4 * page_size, 8}, page));
}

}  // namespace
}  // namespace pglz::test

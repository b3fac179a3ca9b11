// Printing, in the cases that a server can't show.
#include <doctest/doctest.h>

#include "pglz/libpglz_jsonb.h"
#include "support/files.hpp"
#include "support/jsonb_text.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"

namespace pglz::test {
namespace {

TEST_CASE("numbers print alike in every stored form") {
  // -12.5: short, short behind a 1-byte header, and long as before PostgreSQL 9.1.
  for (const char* hex : {"010000500a0000902800000080a00c008813", "01000050070000900f80a00c008813",
                          "010000500c00009030000000014000000c008813"}) {
    CHECK(jsonb_text(from_hex(hex)) == "-12.5");
  }
  CHECK(jsonb_text(from_hex("500000019000000a0000000aa080000c1388"), toast::ByteOrder::big) ==
        "-12.5");
}

TEST_CASE("nesting of any depth is printed") {
  constexpr std::uint32_t depth = 200000;
  std::vector<std::uint32_t> words;
  for (std::uint32_t inner = depth - 1; inner != 0; --inner) {
    words.insert(words.end(), {0x40000001, 0xd0000000 | (8 * inner - 4)});
  }
  words.push_back(0x40000000);
  const bool right = jsonb_text({words.data(), 4 * words.size()}, toast::native_byte_order) ==
                     std::string(depth, '[') + std::string(depth, ']');
  CHECK(right);
}

TEST_CASE("printing finds all damage that validation finds, but for the order of keys") {
  // An array of two objects with one key each, a long string, a number and the three words.
  const std::string letters(70, 'x');
  Buffer value = from_hex(
      "07000040100000d01000005046000000"
      "0c000010000000400000003000000020"
      "010000200100008003000000616263640100002004000080000000406b657973");
  value.insert(value.end(), letters.begin(), letters.end());
  for (const std::uint8_t byte : from_hex("00002800000080a00c008813")) value.push_back(byte);
  const std::string expected =
      R"([{"a": "bcd"}, {"keys": null}, ")" + letters + R"(", -12.5, null, true, false])";
  const auto text_of = [](ConstBytes bytes) {
    return guarded_jsonb_text(bytes, toast::ByteOrder::little, Edge::end, 0);
  };
  const std::string damaged = describe(Status::damaged_jsonb);
  for_each_kernel([&] {
    REQUIRE(text_of(value) == expected);
    for (std::size_t at = 0; at < value.size(); ++at) {
      CAPTURE(at);
      REQUIRE(text_of({value.data(), at}) == damaged);
      Buffer changed = value;
      for (unsigned byte = 0; byte < 256; ++byte) {
        changed[at] = static_cast<std::uint8_t>(byte);
        REQUIRE((text_of(changed) == damaged) == !jsonb::validate(changed));
      }
    }
  });
}

TEST_CASE("text is appended to a buffer, whose limits hold") {
  const Buffer value = from_hex("01000050070000900f80a00c008813");
  std::string memory(1000, '=');
  libpglz_text_buffer buffer{memory.data(), 2, memory.size(), nullptr, nullptr};
  const auto print = [&] {
    return libpglz_jsonb_print_into(value.data(), value.size(), LIBPGLZ_LITTLE_ENDIAN, &buffer);
  };
  CHECK(print().size == 5);
  CHECK(memory.substr(0, buffer.size) == "==-12.5");
  buffer.capacity = buffer.size + 1;
  CHECK(print().status == LIBPGLZ_OUTPUT_TOO_SMALL);
  buffer.make_room = [](libpglz_text_buffer*, size_t) { return true; };
  CHECK(print().status == LIBPGLZ_OUTPUT_TOO_SMALL);
  buffer.make_room = [](libpglz_text_buffer*, size_t) { return false; };
  CHECK(print().status == LIBPGLZ_CANCELLED);
}

TEST_CASE("a text far longer than its value can be counted, or stopped") {
  const Buffer value = from_hex("010000500a000090280000000000ff7f0100");  // 1e131068
  CHECK(jsonb::print(value, {}) == Result{Status::ok, 131069});

  std::string start;
  const auto take_one_piece = [](void* context, const char* text, size_t size) {
    static_cast<std::string*>(context)->append(text, size);
    return false;
  };
  CHECK(
      libpglz_jsonb_print(value.data(), value.size(), LIBPGLZ_LITTLE_ENDIAN, take_one_piece, &start)
          .status == LIBPGLZ_CANCELLED);
  CHECK(start.starts_with("1000"));
  CHECK(start.size() < 20000);
}

}  // namespace
}  // namespace pglz::test

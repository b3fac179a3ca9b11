// Printing, in the cases that a server can't show.
#include <doctest/doctest.h>

#include "pglz/libpglz_jsonb.h"
#include "support/files.hpp"
#include "support/jsonb_text.hpp"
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

TEST_CASE("nothing is printed of a damaged value") {
  Buffer value = read_file(corpus_path("samples/nested_jsonb.plain"));
  value.pop_back();
  CHECK(jsonb_text(value) == describe(Status::damaged_jsonb));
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

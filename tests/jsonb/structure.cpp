// Validation and look-ups, on values that a server wrote.
#include <doctest/doctest.h>

#include <string_view>

#include "pglz/jsonb.hpp"
#include "pglz/libpglz_jsonb.h"
#include "support/files.hpp"
#include "support/printing.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using jsonb::Node;
using jsonb::Type;
using namespace std::string_view_literals;

/// corpus/README.md describes it.
Buffer document() {
  return read_file(corpus_path("samples/nested_jsonb.plain"));
}

constexpr const char* text_hex = "010000500400008074657874";
constexpr const char* number_hex = "010000500a0000902800000080a00c008813";
/// {"a": 1, "b": "x"}
constexpr const char* pairs_hex =
    "0200002001000080010000000a0000100100000061620000200000000080010078";

struct Document {
  explicit Document(const toast::StoreOptions& how) : value(stored(document(), how, 500)) {
    REQUIRE(reader.open(value.datum, value.options()));
    REQUIRE(jsonb::root(reader, root));
  }

  Node at(const Node& parent, std::string_view key) {
    Node found;
    REQUIRE(jsonb::find_key(reader, parent, key, found));
    return found;
  }

  Node at(const Node& parent, std::int64_t index) {
    Node found;
    REQUIRE(jsonb::find_element(reader, parent, index, found));
    return found;
  }

  Buffer extract(const Node& node) {
    Buffer part(node.size + jsonb::extract_overhead);
    part.resize(jsonb::extract(reader, node, part).size);
    return part;
  }

  [[nodiscard]] std::string text(const Node& node) const {
    return {&value.plain[node.offset], &value.plain[node.offset] + node.size};
  }

  StoredValue value;
  toast::Reader reader;
  Node root;
};

const toast::StoreOptions always_compressed{.compression = {}};
const toast::StoreOptions never_compressed{
    .compression = {.strategy = Strategy{0, 0, 0, 0, 128, 10}}};

TEST_CASE("look-ups find keys and elements of every type") {
  for (const toast::StoreOptions& how : {always_compressed, never_compressed}) {
    Document doc(how);
    CHECK(doc.root.type == Type::object);
    CHECK(doc.at(doc.root, "").type == Type::number);
    CHECK(doc.at(doc.root, "no").type == Type::false_value);
    CHECK(doc.at(doc.root, "yes").type == Type::true_value);
    CHECK(doc.at(doc.root, "null").type == Type::null);
    CHECK(doc.extract(doc.at(doc.root, "a")) == from_hex(text_hex));
    for (const auto key : {"b"sv, "nul"sv, "zzzzzzzzzzzz"sv})
      CHECK(doc.at(doc.root, key) == Node{});
    CHECK(doc.at(doc.root, 0) == Node{});

    const Node list = doc.at(doc.root, "list");
    for (int index = 1; index < 70; index += 2) {
      CHECK(doc.text(doc.at(list, index)) == "item " + std::to_string(index));
      CHECK(doc.at(list, index - 70) == doc.at(list, index));
    }
    for (const std::int64_t index : {std::int64_t{70}, std::int64_t{-71}, INT64_MIN, INT64_MAX}) {
      CHECK(doc.at(list, index) == Node{});
    }
    CHECK(doc.at(list, "0") == Node{});

    const Node inner = doc.at(doc.at(doc.root, "nested"), "k");
    CHECK(doc.extract(doc.at(inner, 0)) == from_hex("00000040"));
    Node empty = doc.at(inner, 1);
    CHECK(empty.type == Type::container);
    CHECK(jsonb::identify(doc.reader, empty));
    CHECK(empty.type == Type::object);
    CHECK(doc.extract(doc.at(doc.at(inner, -1), "deep")) == from_hex(number_hex));
    CHECK(doc.value.fetched.size() < doc.value.chunks.size() / 2);
    CHECK(doc.text(doc.at(doc.root, "the last")) == "end");
  }
}

TEST_CASE("the last value of an uncompressed document takes no chunk in between") {
  Document doc(never_compressed);
  CHECK(doc.extract(doc.at(doc.root, "the last")).size() == 11);
  const std::size_t count = doc.value.chunks.size();
  for (const std::size_t number : doc.value.fetched) CHECK((number < 2 || number + 2 >= count));
}

TEST_CASE("validation names the place of damage") {
  CHECK(jsonb::validate(document()));
  CHECK(jsonb::validate(read_file(corpus_path("samples/inline_pglz_jsonb.plain"))));
  const auto damage_at = [](const char* hex, std::size_t at, std::uint8_t byte) {
    Buffer value = from_hex(hex);
    REQUIRE(jsonb::validate(value));
    value.at(at) = byte;
    const Result result = jsonb::validate(value);
    CHECK(result.status == Status::damaged_jsonb);
    return result.position;
  };
  CHECK(damage_at(pairs_hex, 0, 4) == 0);       // More entries than fit.
  CHECK(damage_at(pairs_hex, 3, 0x60) == 0);    // Both an array and an object.
  CHECK(damage_at(pairs_hex, 11, 0x40) == 8);   // A key that is null.
  CHECK(damage_at(pairs_hex, 15, 0x60) == 12);  // A type that doesn't exist.
  CHECK(damage_at(pairs_hex, 16, 2) == 16);     // A child that ends beyond its parent.
  CHECK(damage_at(pairs_hex, 16, 0) == 32);     // Spare bytes.
  CHECK(damage_at(pairs_hex, 21, 'a') == 21);   // A key that is there twice.
  CHECK(damage_at(pairs_hex, 32, 0) == 32);     // A zero byte in a string.
  CHECK(damage_at(number_hex, 8, 0x2c) == 8);   // A number longer than its entry says.
  CHECK(damage_at(number_hex, 13, 0xc0) == 8);  // NaN.
  CHECK(damage_at(number_hex, 14, 0) == 8);     // A leading zero.
  CHECK(damage_at(number_hex, 17, 0x27) == 8);  // A digit above 9999.
  CHECK(jsonb::validate({}).status == Status::damaged_jsonb);
}

TEST_CASE("validation takes any depth, up to the caller's limit") {
  constexpr std::size_t depth = 200'000;
  Buffer value;
  const auto append = [&](std::size_t word) {
    for (unsigned shift = 0; shift < 32; shift += 8) value.push_back(word >> shift);
  };
  for (std::size_t left = depth - 1; left > 0; --left) {
    append(0x40000001);
    append(0xd0000000 | (8 * left - 4));
  }
  append(0x40000000);
  const auto order = toast::ByteOrder::little;
  CHECK(jsonb::validate(value, order, {.max_depth = depth}));
  CHECK(jsonb::validate(value, order, {.max_depth = depth - 1}).status == Status::too_large);
  CHECK(jsonb::validate(value, order, {.cancel = {[](void*) { return true; }}}).status ==
        Status::cancelled);
}

TEST_CASE("validate: a zero or a byte beyond ASCII is noticed anywhere in a string") {
  // ["0123456789abcdefghij", true, "", "klmnopqrstu"], after a header and four entries.
  Buffer value = from_hex("040000401400008000000030000000000b000000");
  const std::size_t first = value.size();
  for (const char letter : "0123456789abcdefghijklmnopqrstu"sv) value.push_back(letter);
  const jsonb::Checks refusing{.accept_text = [](void*, ConstBytes) { return false; }};
  const auto order = toast::ByteOrder::little;
  REQUIRE(jsonb::validate(value, order, refusing));
  for (std::size_t at = first; at < value.size(); ++at) {
    const std::size_t start = at < first + 20 ? first : first + 20;
    Buffer changed = value;
    changed[at] = 0;
    CHECK(jsonb::validate(changed).position == start);
    changed[at] = 0x80;
    CHECK(jsonb::validate(changed));
    CHECK(jsonb::validate(changed, order, refusing).position == start);
  }
}

TEST_CASE("C: jsonb") {
  const StoredValue value = stored(from_hex(pairs_hex));
  Buffer accented = value.plain;
  accented.back() = 0xe9;
  const auto refuse = [](void*, const char*, size_t) { return false; };
  CHECK(libpglz_jsonb_validate(accented.data(), accented.size(), LIBPGLZ_LITTLE_ENDIAN, 1, refuse,
                               nullptr, nullptr)
            .position == 32);

  libpglz_toast_reader* reader = nullptr;
  libpglz_toast_reader_create(nullptr, nullptr, nullptr, &reader);
  const libpglz_source datum{value.datum.data(), value.datum.size(), nullptr, nullptr};
  libpglz_jsonb_node node;
  CHECK(libpglz_jsonb_root(reader, &node).status == LIBPGLZ_INVALID_ARGUMENT);
  libpglz_toast_reader_open(reader, &datum, nullptr);
  libpglz_jsonb_root(reader, &node);
  node.type = LIBPGLZ_JSONB_CONTAINER;
  libpglz_jsonb_identify(reader, &node);
  CHECK(node.type == LIBPGLZ_JSONB_OBJECT);
  libpglz_jsonb_find_key(reader, node, "b", 1, &node);
  Buffer part(9);
  CHECK(libpglz_jsonb_extract(reader, node, part.data(), 8, nullptr).status ==
        LIBPGLZ_OUTPUT_TOO_SMALL);
  CHECK(libpglz_jsonb_extract(reader, node, part.data(), 9, nullptr).size == 9);
  CHECK(part == from_hex("010000500100008078"));
  libpglz_jsonb_find_element(reader, node, 0, &node);
  CHECK(node.type == LIBPGLZ_JSONB_ABSENT);
  libpglz_toast_reader_destroy(reader);
}

}  // namespace
}  // namespace pglz::test

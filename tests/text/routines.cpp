// The plain routines against known answers, and every kernel against the plain routines.
#include <doctest/doctest.h>

#include <string_view>
#include <vector>

#include "support/kernels.hpp"
#include "support/streams.hpp"
#include "support/text_routines.hpp"

namespace pglz::test {
namespace {

using namespace std::string_view_literals;

void require_agreement(const std::string& text, const TextArguments& arguments) {
  REQUIRE(select_kernel("careful"));
  const TextAnswers plain = text_answers(text, arguments);
  CAPTURE(plain.hex);
  for_each_kernel([&] {
    REQUIRE(text_answers(text, arguments, Edge::start) == plain);
    REQUIRE(text_answers(text, arguments, Edge::end) == plain);
  });
}

TEST_CASE("escapes are the server's") {
  const TextAnswers answers = text_answers("a\"\\/\b\t\n\v\f\r\x1f\x7f|'é\0"sv,
                                           {.word = "", .bytes = {'|', '\'', '\\', 0}});
  CHECK(answers.json == "a\\\"\\\\/\\b\\t\\n\\u000b\\f\\r\\u001f\x7f|'é\\u0000");
  CHECK(answers.copy == "a\"\\\\/\\b\\t\\n\\v\\f\\r\x1f\x7f\\|'é\0"sv);
  CHECK(answers.csv == "a\"\\\\/\b\t\n\v\f\r\x1f\x7f|\\'é\0"sv);
  CHECK(answers.hex == "61225c2f08090a0b0c0d1f7f7c27c3a900");
}

TEST_CASE("counting stops before the first character that is irregular") {
  for (const std::string_view odd :
       {"\0"sv, "\x80"sv, "\xc3"sv, "\xe2\x82z"sv, "\xf8\x80\x80\x80"sv}) {
    const TextAnswers answers = text_answers("a\x7fé€😀" + std::string(odd));
    CHECK(answers.ascii_size == 2);
    CHECK(answers.utf8_size == 11);
    CHECK(answers.utf8_count == 5);
  }
  CHECK(text_answers("é€😀"sv, {.word = "", .count = 2}).utf8_size == 5);
  CHECK(text_answers("a\0b"sv).ascii_size == 1);
}

TEST_CASE("searches give the first hit, and fold only letters") {
  CHECK(text_answers("Ab ab ab"sv, {"ab"}).found == 3);
  CHECK(text_answers("[b Ab ab"sv, {"ab", true}).found == 3);
  CHECK(text_answers("@[ É"sv, {"`{", true}).found == SIZE_MAX);
  CHECK(text_answers("a"sv, {"ab"}).found == SIZE_MAX);
  CHECK(text_answers(""sv, {""}).found == 0);
  CHECK(text_answers("ab,\t"sv).found_any == 2);
  CHECK(text_answers("ab"sv).found_any == SIZE_MAX);
}

TEST_CASE("every kernel agrees on every byte, in every part of a vector") {
  for (std::size_t byte = 0; byte < 256; ++byte) {
    for (std::size_t at = byte % 7; at < 170; at += 7) {
      std::string text(170, 'x');
      text[at] = static_cast<char>(byte);
      require_agreement(text, {{static_cast<char>(byte | 0x20U)}, true});
    }
  }
}

TEST_CASE("every kernel agrees on the longest results") {
  for (std::size_t size = 0; size < 200; ++size) {
    for (const char byte : "\"\n\x01") require_agreement(std::string(size, byte), {"\n\n"});
  }
}

TEST_CASE("every kernel agrees on mixtures") {
  const std::vector<std::string_view> pieces = {"a",
                                                "a",
                                                "A",
                                                "b",
                                                " ",
                                                "é",
                                                "€",
                                                "😀",
                                                "\"",
                                                "\\",
                                                "\n",
                                                ",",
                                                "\t",
                                                "\v",
                                                "\1",
                                                "\0"sv,
                                                "\x80",
                                                "\xc3",
                                                "\xff",
                                                "\xe2\x82",
                                                "\xf0\x9f\x98",
                                                "\xf7\xbf\xbf\xbf"};
  Random random(1);
  const auto any_piece = [&] { return pieces[random.between(0, pieces.size() - 1)]; };
  for (int round = 0; round < 8000; ++round) {
    const std::array usual = {pieces[random.between(0, 10)], pieces[random.between(0, 10)]};
    const std::size_t rarity = 1 + random.size(9);
    std::string text;
    for (const std::size_t size = random.between(0, 600); text.size() < size;) {
      text += random.between(0, rarity) == 0 ? any_piece() : usual[random.percent(10) ? 1 : 0];
    }
    TextArguments arguments{text.substr(random.between(0, text.size()), random.size(7)),
                            random.percent(50)};
    if (random.percent(30)) arguments.word.insert(arguments.word.size() / 3, any_piece());
    if (random.percent(50)) arguments.count = random.between(0, text.size());
    for (std::uint8_t& byte : arguments.bytes) byte = any_piece()[0];
    require_agreement(text, arguments);
  }
}

}  // namespace
}  // namespace pglz::test

// Compares the text of generated documents with a live server's.
#include "support/server.hpp"

#include <array>

#include "support/jsonb_text.hpp"
#include "support/kernels.hpp"
#include "support/streams.hpp"

namespace pglz::test {
namespace {

std::string digits(std::size_t count, Random& random) {
  const std::size_t zero_percent = random.between(0, 100);
  std::string text;
  while (text.size() < count) {
    text += static_cast<char>('0' + (random.percent(zero_percent) ? 0 : random.between(0, 9)));
  }
  return text;
}

/// Scales and exponents lie on both sides of what a numeric's short form holds.
std::string number(Random& random) {
  std::string text = random.percent(30) ? "-" : "";
  text += random.percent(30)
              ? "0"
              : std::to_string(random.between(1, 9)) + digits(random.size(6), random);
  if (random.percent(50)) text += "." + digits(1 + random.size(7), random);
  if (random.percent(30))
    text += (random.percent(50) ? "e" : "e-") + std::to_string(random.size(10));
  return text;
}

std::string string(Random& random) {
  std::string text = "\"";
  for (std::size_t count = random.size(random.percent(1) ? 9 : 3); count != 0; --count) {
    text += std::string(random.size(7), 'x');
    if (random.percent(50)) continue;
    const std::size_t code =
        random.percent(90) ? random.between(1, 127) : random.between(128, 0xd7ff);
    text += "\\u";
    for (const unsigned shift : {12, 8, 4, 0}) text += "0123456789abcdef"[code >> shift & 15U];
  }
  return text + (random.percent(5) ? "😀\"" : "\"");
}

/// `budget` bounds the number of its parts.
std::string document(std::size_t budget, Random& random) {
  const std::size_t kind = random.between(0, budget < 2 ? 5 : 1);
  if (kind == 2) return std::array{"null", "true", "false"}[random.between(0, 2)];
  if (kind > 2) return kind == 3 ? string(random) : number(random);
  const std::size_t count = std::min(budget, random.size(7));
  std::string text = kind == 0 ? "[" : "{";
  for (std::size_t child = 0; child < count; ++child) {
    if (child != 0) text += ',';
    if (kind == 1) text += string(random) + ':';
    text += document(random.between(0, (budget - 1) / count * 2) % budget, random);
  }
  return text + (kind == 0 ? "]" : "}");
}

TEST_CASE("jsonb prints as the server prints it") {
  Random random(3);
  std::vector<std::string> documents = {
      "1e131071", "-1e-16383", "-0.0",
      "0e-70",    "\"\"",      std::string(2000, '[') + std::string(2000, ']')};
  while (documents.size() < 3000) documents.push_back(document(random.size(9), random));

  query("BEGIN");
  query("CREATE CAST (jsonb AS bytea) WITHOUT FUNCTION");
  for (const std::string& text : documents) {
    const Buffer parameter(text.begin(), text.end());
    const auto row = query("SELECT $1::text::jsonb::bytea, $1::jsonb::text", &parameter).at(0);
    const std::string expected(row[1].begin(), row[1].end());
    REQUIRE(jsonb_text(row[0], toast::native_byte_order) == expected);
    for_each_kernel([&] {
      const Edge edge = random.percent(80) ? Edge::end : Edge::start;
      REQUIRE(guarded_jsonb_text(row[0], toast::native_byte_order, edge, random.size(10)) ==
              expected);
    });
  }
  query("ROLLBACK");
}

/// Of so few different parts that one often contains another.
std::string plain_document(std::size_t depth, Random& random) {
  const std::array scalars = {"null", "true", "false", "0",       "0.00",   "1",    "1.0",
                              "-1",   "1e4",  "1e-4",  "10000.5", "1e1000", "\"\"", "\"a\""};
  if (depth == 0 || random.percent(20)) return scalars[random.between(0, scalars.size() - 1)];
  const bool is_object = random.percent(50);
  std::string text = is_object ? "{" : "[";
  for (std::size_t left = random.between(0, random.percent(5) ? 70 : 2); left != 0; --left) {
    if (is_object) text += '"' + std::string(random.size(left > 2 ? 6 : 1), 'k') + "\":";
    text += plain_document(depth - 1, random) + (left > 1 ? "," : "");
  }
  return text + (is_object ? "}" : "]");
}

TEST_CASE("jsonb contains what the server says it does") {
  Random random(4);
  std::string list = "[" + plain_document(0, random);
  for (int i = 0; i < 400; ++i) list += "," + plain_document(random.between(0, 3), random);
  list += "]";
  const Buffer parameter(list.begin(), list.end());

  query("BEGIN");
  query("CREATE CAST (jsonb AS bytea) WITHOUT FUNCTION");
  const auto rows = query(
      "WITH d AS (SELECT * FROM jsonb_array_elements($1::text::jsonb) WITH ORDINALITY e(v, n)) "
      "SELECT v::bytea, (SELECT string_agg((d.v @> p.v)::int::text, '' ORDER BY n) FROM d p) "
      "FROM d ORDER BY n",
      &parameter);
  query("ROLLBACK");
  std::size_t hits = 0;
  for (const auto& row : rows) {
    Buffer answers;
    for (const auto& pattern : rows) {
      bool found = false;
      REQUIRE(jsonb::contains(row[0], pattern[0], found, toast::native_byte_order));
      answers.push_back(found ? '1' : '0');
      hits += found ? 1 : 0;
    }
    REQUIRE(answers == row[1]);
  }
  CHECK(hits > 10 * rows.size());
}

}  // namespace
}  // namespace pglz::test

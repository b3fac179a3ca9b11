// Level::best against brute force.
#include "encode/best.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "encode/sorted_window.hpp"
#include "inputs.hpp"
#include "support/files.hpp"

namespace pglz::test {
namespace {

/// Tries every offset at every position. Sanitizers would spend most of the suite's time here.
__attribute__((no_sanitize("address", "undefined"))) void try_offsets(const std::uint8_t* input,
                                                                      std::size_t size,
                                                                      std::size_t* longest) {
  for (std::size_t offset = 1; offset <= 4095 && offset < size; ++offset) {
    std::size_t run = 0;
    for (std::size_t i = size - 1; i >= offset; --i) {
      run = (run < 273 ? run + 1 : run) * (input[i] == input[i - offset] ? 1 : 0);
      longest[i] = run > longest[i] ? run : longest[i];
    }
  }
}

std::vector<std::size_t> longest_matches(ConstBytes input) {
  std::vector<std::size_t> longest(input.size());
  try_offsets(input.data(), input.size(), longest.data());
  return longest;
}

/// Tries every item at every position.
std::size_t fewest_bits(ConstBytes input) {
  const std::vector<std::size_t> longest = longest_matches(input);
  std::vector<std::size_t> rest(input.size() + 1);
  for (std::size_t i = input.size(); i-- > 0;) {
    rest[i] = 9 + rest[i + 1];
    for (std::size_t length = 3; length <= longest[i]; ++length) {
      rest[i] = std::min(rest[i], (length < 18 ? 17 : 25) + rest[i + length]);
    }
  }
  return rest[0];
}

std::size_t bits_of(ConstBytes stream) {
  std::size_t bits = 0;
  for (const Item& item : items_of(stream))
    bits += item.length == 1 ? 9 : item.length < 18 ? 17 : 25;
  return bits;
}

/// Compares bits, which is stricter than bytes.
void check_optimal(ConstBytes input) {
  const Buffer stream = compressed(input, {.level = Level::best});
  check_exact(stream, input);
  const std::size_t fewest = fewest_bits(input);
  REQUIRE(bits_of(stream) == fewest);
  REQUIRE(stream.size() == (fewest + 7) / 8);
}

TEST_CASE("best: every input of two letters, up to 13 bytes") {
  for (unsigned bits = 1; bits < 1U << 14U; ++bits) {
    Buffer input;
    for (unsigned rest = bits; rest > 1; rest /= 2) input.push_back(rest % 2);
    check_optimal(input);
  }
}

TEST_CASE("best: thousands of small inputs") {
  Random random(1);
  for (int round = 0; round < 4000; ++round) {
    check_optimal(make_input(random() % (round % 10 == 0 ? 900 : 200), random));
    check_optimal(make_input(Shape::short_copies, random() % 200, random));
  }
}

TEST_CASE("best: inputs longer than the window") {
  Random random(2);
  for (std::size_t shape = 0; shape < shape_count; ++shape) {
    check_optimal(make_input(static_cast<Shape>(shape), 7000, random));
  }
  for (const Buffer& input : real_data()) {
    check_optimal({input.data(), std::min<std::size_t>(input.size(), 10'000)});
  }
}

TEST_CASE("best: to the suffix array and back, past 64 KB") {
  Random random(3);
  Buffer input = make_input(Shape::colliding_words, 8000, random);
  for (const Shape shape : {Shape::short_copies, Shape::copies, Shape::few_letters}) {
    const Buffer more = make_input(shape, 22'000, random);
    input.insert(input.end(), more.begin(), more.end());
  }
  check_optimal(input);
}

TEST_CASE("best: the suffix array finds every longest match") {
  Random random(4);
  for (int round = 0; round < 200; ++round) {
    const Buffer input = round == 0 ? make_input(Shape::copies, 40'000, random)
                                    : make_input(1 + random() % 700, random);
    const std::vector<std::size_t> longest = longest_matches(input);
    std::vector<std::uint16_t> memory(encode::SortedWindow::memory_words(input.size()));
    encode::SortedWindow window(input, memory.data());
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (!window.covers(i)) window.sort_from(i);
      const encode::Match match = window.longest_match(i);
      REQUIRE(match.length == longest[i]);
      REQUIRE(match.offset <= std::min<std::size_t>(i, 4095));
      REQUIRE(same_bytes({&input[i], match.length}, {&input[i - match.offset], match.length}));
    }
  }
}

TEST_CASE("best: running out of steps loses at most 25 bits each time") {
  Random random(5);
  std::size_t total_loss = 0;
  for (int round = 0; round < 300; ++round) {
    const Buffer input = make_input(600, random);
    const std::size_t max_steps = 1 + random() % 200;
    Buffer memory(encode::best_memory_size(input.size()));
    Buffer stream(compress_bound(input.size()));
    encode::StreamWriter writer(stream);
    REQUIRE(encode::compress_best(input, writer, memory, max_steps));
    REQUIRE(writer.finish());
    stream.resize(writer.size());
    check_exact(stream, input);
    const std::size_t loss = bits_of(stream) - fewest_bits(input);
    CHECK(loss <= 25 * (input.size() / max_steps));
    total_loss += loss;
  }
  CHECK(total_loss > 0);
}

}  // namespace
}  // namespace pglz::test

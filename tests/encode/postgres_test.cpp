// Level::postgres and libpglz_pg_compress() against PostgreSQL's own compressor.
#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <type_traits>

#include "encode/give_up.hpp"
#include "inputs.hpp"
#include "pglz/libpglz.h"
#include "support/files.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

constexpr CharSign native_sign =
    std::is_signed_v<char> ? CharSign::signed_char : CharSign::unsigned_char;

void check_like_postgres(ConstBytes input, const Strategy& strategy, Edge edge = Edge::end) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  const auto size = static_cast<std::int32_t>(input.size());
  Buffer expected(input.size() + 4);
  const std::int32_t expected_size = pglz_compress(input.data(), size, expected.data(), &strategy);

  const MutableBytes source = input_memory.place(input, edge);
  const MutableBytes dest = output_memory.place(expected.size(), edge);
  const auto c_strategy = std::bit_cast<libpglz_pg_strategy>(strategy);
  INFO("size ", size, ", good ", strategy.match_size_good, ", drop ", strategy.match_size_drop);
  REQUIRE(libpglz_pg_compress(reinterpret_cast<const char*>(source.data()), size,
                              reinterpret_cast<char*>(dest.data()), &c_strategy) == expected_size);
  expected.resize(std::max(expected_size, 0));
  REQUIRE(same_bytes(dest.first(expected.size()), expected));
}

Strategy random_search(Random& random) {
  Strategy strategy = always_strategy;
  strategy.match_size_good = 1 + static_cast<int>(random() % 300);
  strategy.match_size_drop = static_cast<int>(random() % 120) - 10;
  return strategy;
}

/// PostgreSQL's search, step by step, on a machine whose plain char is `Char`.
template <class Char>
std::vector<Item> model_items(ConstBytes input, const Strategy& strategy) {
  const std::size_t size = input.size();
  const unsigned slot_count = size < 128    ? 512
                              : size < 256  ? 1024
                              : size < 512  ? 2048
                              : size < 1024 ? 4096
                                            : 8192;
  std::vector<std::vector<std::size_t>> slots(slot_count);
  const auto slot = [&](std::size_t i) -> auto& {
    const auto at = [&](std::size_t k) { return static_cast<unsigned>(Char(input[i + k])); };
    return slots[(size - i < 4 ? at(0) : at(0) << 6 ^ at(1) << 4 ^ at(2) << 2 ^ at(3)) %
                 slot_count];
  };
  std::vector<Item> items;
  for (std::size_t i = 0; i < size;) {
    Item best{i, 0, 0};
    std::size_t good = std::clamp(strategy.match_size_good, 17, 273);
    for (auto from = slot(i).rbegin(); from != slot(i).rend() && i - *from <= 4094; ++from) {
      std::size_t length = 0;
      while (length < 273 && i + length < size && input[i + length] == input[*from + length]) {
        ++length;
      }
      if (length > best.length) best = {i, length, i - *from};
      if (best.length >= good) break;
      good -= good * std::clamp(strategy.match_size_drop, 0, 100) / 100;
    }
    items.push_back(best.length >= 3 ? best : Item{i, 1, 0});
    for (const std::size_t end = i + items.back().length; i < end; ++i) slot(i).push_back(i);
  }
  return items;
}

bool same_items(const std::vector<Item>& left, const std::vector<Item>& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](Item a, Item b) { return a.length == b.length && a.offset == b.offset; });
}

TEST_CASE("postgres: real data") {
  for (const Buffer& input : real_data()) {
    check_like_postgres(input, default_strategy);
    check_like_postgres(input, always_strategy);
    const Buffer expected = reference::compress(input);
    if (!expected.empty()) CHECK(compressed(input, {.level = Level::postgres}) == expected);
  }
}

TEST_CASE("postgres: every small size, with any search") {
  Random random(1);
  for (std::size_t size = 0; size < 1100; ++size) {
    for (const Edge edge : {Edge::start, Edge::end}) {
      const Buffer input = make_input(size, random);
      check_like_postgres(input, default_strategy, edge);
      check_like_postgres(input, random_search(random), edge);
    }
  }
}

TEST_CASE("postgres: a steep drop lets hash collisions end the search") {
  Random random(2);
  for (int round = 0; round < 3000; ++round) {
    Buffer input(20 + random() % 100);
    for (std::uint8_t& byte : input) byte = (1U << 2 * (random() % 4)) & ~1U;
    check_like_postgres(input, {0, INT32_MAX, 0, INT32_MAX, 17, round % 101});
  }
}

TEST_CASE("postgres: sizes around the window, 32 KB and 64 KB") {
  Random random(3);
  for (const std::size_t middle : {4096, 8192, 32768, 65536, 65536 + 4096, 131072}) {
    for (std::size_t size = middle - 2; size <= middle + 2; ++size) {
      check_like_postgres(make_input(Shape::patchwork, size, random), default_strategy);
      check_like_postgres(make_input(Shape::copies, size, random), random_search(random));
    }
  }
}

TEST_CASE("postgres: a slot that has been idle for 64 KB yields no match") {
  // 16 bits of the first word's position point at the second word, which shares three bytes with
  // it.
  for (const std::size_t last_word : {3, 4, 9}) {
    Buffer input(65536 + 200 + last_word, 'x');
    std::copy_n("abcd", 4, &input[100]);
    std::copy_n("abce", 4, &input[65536 + 100]);
    std::copy_n("abcdefghi", last_word, &input[65536 + 200]);
    check_like_postgres(input, always_strategy);
  }
}

TEST_CASE("postgres: each give-up rule, on both sides of its threshold") {
  Random random(4);
  for (int round = 0; round < 60; ++round) {
    Buffer input = make_input(Shape::noise, round, random);
    const Buffer rest = make_input(100 + random() % 200, random);
    input.insert(input.end(), rest.begin(), rest.end());
    const auto size = static_cast<std::int32_t>(input.size());
    for (int value = -2; value < 103; ++value) {
      check_like_postgres(input, {0, INT32_MAX, value, INT32_MAX, 128, 10});
      check_like_postgres(input, {0, INT32_MAX, 0, value, 128, 10});
    }
    for (const int step : {-1, 0, 1}) {
      check_like_postgres(input, {size + step, INT32_MAX, 0, INT32_MAX, 128, 10});
      check_like_postgres(input, {0, size + step, 0, INT32_MAX, 128, 10});
      check_like_postgres(input, {0, INT32_MAX, 0, INT32_MAX, step, 10});
    }
  }
}

TEST_CASE("postgres: the limit is rounded differently past 21,474,836 bytes") {
  constexpr Strategy strategy{.min_comp_rate = 25};
  CHECK(encode::size_limit(strategy, 21'474'836) == 16'106'127);
  CHECK(encode::size_limit(strategy, 21'474'837) == 16'106'100);
  CHECK(encode::size_limit(strategy, INT32_MAX) == 1'610'612'700);
}

TEST_CASE("postgres: negative sizes and extreme strategies") {
  constexpr std::array extremes = {INT32_MIN, -1, 0, 1, 50, 100, INT32_MAX};
  constexpr std::array sizes = {INT32_MIN, -2'000'000'000, -50'000'000, -30'000'000, -100, -1, 0,
                                60};
  const std::array<char, 60> source{};
  std::array<char, 64> dest{};
  Random random(6);
  const auto any = [&] { return extremes[random() % extremes.size()]; };
  for (int round = 0; round < 5000; ++round) {
    const Strategy strategy{any(), any(), any(), any(), any(), any()};
    const auto c_strategy = std::bit_cast<libpglz_pg_strategy>(strategy);
    for (const std::int32_t size : sizes) {
      const std::int32_t ours = libpglz_pg_compress(source.data(), size, dest.data(), &c_strategy);
      // With 32-bit addresses PostgreSQL's end of input can wrap around, and it then crashes.
      const auto address = reinterpret_cast<std::uintptr_t>(source.data());
      if (size < 0 && address + size > address) continue;
      REQUIRE(ours == pglz_compress(source.data(), size, dest.data(), &strategy));
    }
  }
  CHECK(libpglz_pg_compress(source.data(), 31, dest.data(), nullptr) == -1);
  CHECK(libpglz_pg_compress(source.data(), 32, dest.data(), nullptr) == 5);
}

TEST_CASE("postgres: both signs of char") {
  const Buffer sample = from_hex("a5a5a5a5a561a561a5");
  CHECK(compressed(sample, {Level::postgres, always_strategy, 0, CharSign::signed_char}) ==
        from_hex("0aa50101610002"));
  CHECK(compressed(sample, {Level::postgres, always_strategy, 0, CharSign::unsigned_char}) ==
        from_hex("02a5010161a561a5"));

  // PostgreSQL vouches for the model with this machine's sign, and the model for the other sign.
  Random random(7);
  int differences = 0;
  for (int round = 0; round < 400; ++round) {
    const Strategy strategy = random_search(random);
    Buffer input = make_input(Shape::short_copies, 100 + random() % 5000, random);
    for (std::uint8_t& byte : input) byte = byte % 4 * 0x41 + byte / 4 * 0x10;
    REQUIRE(same_items(model_items<char>(input, strategy),
                       items_of(reference::compress(input, strategy))));
    const auto items = [&](CharSign sign) {
      return items_of(compressed(input, {Level::postgres, strategy, 0, sign}));
    };
    REQUIRE(same_items(items(CharSign::signed_char), model_items<signed char>(input, strategy)));
    REQUIRE(
        same_items(items(CharSign::unsigned_char), model_items<unsigned char>(input, strategy)));
    REQUIRE(same_items(items(CharSign::platform), items(native_sign)));
    differences += same_items(items(CharSign::signed_char), items(CharSign::unsigned_char)) ? 0 : 1;
  }
  CHECK(differences > 20);
}

}  // namespace
}  // namespace pglz::test

// The greedy levels stay near PostgreSQL's size on structured data.
#include <doctest/doctest.h>

#include "inputs.hpp"
#include "structured.hpp"
#include "support/files.hpp"

namespace pglz::test {
namespace {

/// Sizes, times PostgreSQL's.
struct Bounds {
  double fast;
  double balanced;
};

constexpr Bounds for_repeated_blocks{2, 1.25};

void check_sizes(ConstBytes input, Bounds bounds) {
  const auto size_at = [&](Level level) {
    const Buffer stream = compressed(input, {.level = level, .char_sign = CharSign::signed_char});
    check_exact(stream, input);
    return static_cast<double>(stream.size());
  };
  const double postgres = size_at(Level::postgres);
  CHECK(size_at(Level::fast) / postgres <= bounds.fast);
  CHECK(size_at(Level::balanced) / postgres <= bounds.balanced);
}

Bounds bounds_for(Arrangement arrangement) {
  switch (arrangement) {
    case Arrangement::repeated:
    case Arrangement::delayed:
    case Arrangement::logged:
      return for_repeated_blocks;
    case Arrangement::plain:
      return {2, 1.35};
    case Arrangement::overwritten:
    case Arrangement::edited:
      return {2.25, 1.6};
    case Arrangement::shuffled:
      break;
  }
  return {3.5, 1.8};
}

TEST_CASE("cliffs: a block of real data, repeated") {
  for (const Buffer& file : real_data()) {
    for (const std::size_t period : {300, 1100, 3461, 4094}) {
      if (file.size() < period) continue;
      INFO("period ", period, " of a file of ", file.size());
      Buffer input(file.data(), file.data() + period);
      while (input.size() < 40'000) input.push_back(input[input.size() - period]);
      check_sizes(input, for_repeated_blocks);
    }
  }
}

TEST_CASE("cliffs: every content in every arrangement") {
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    for (const StructuredInput& input : structured_inputs(seed == 0 ? 100'000 : 25'000, seed)) {
      INFO(input.description);
      check_sizes(input.bytes, bounds_for(input.arrangement));
    }
  }
}

TEST_CASE("cliffs: text of two to four letters, alone and repeated") {
  Random random(1);
  for (const unsigned letters : {2, 3, 4}) {
    INFO(letters, " letters");
    Buffer input(30'000);
    for (std::uint8_t& byte : input) byte = 'a' + random() % letters;
    check_sizes(input, {1.6, 1.2});
    for (const std::size_t period : {150, 700, 3461}) {
      INFO("period ", period);
      input.resize(period);
      while (input.size() < 100'000) input.push_back(input[input.size() - period]);
      check_sizes(input, for_repeated_blocks);
      for (std::uint8_t& byte : input) byte = 'a' + random() % letters;
    }
  }
}

}  // namespace
}  // namespace pglz::test

#include "fuzz/stream_recipe.hpp"

#include <array>
#include <vector>

#include "pglz/decode.hpp"
#include "support/streams.hpp"

namespace pglz::fuzz {
namespace {

constexpr std::size_t seed_count = 32;
/// Enough for a slice read to skip, from either end.
constexpr std::size_t generated_raw_size = 700'000;
constexpr std::size_t usual_group_size = 16;

struct Generated {
  test::Buffer stream;
  std::vector<std::size_t> group_starts;

  [[nodiscard]] auto start_of(std::size_t group) const {
    return stream.begin() + group_starts[std::min(group, group_starts.size() - 1)];
  }
};

Generated generate(std::size_t seed) {
  test::Random random(seed);
  // Every other one is like text, where a trace soon ends and a slice read so goes all the way.
  const test::Shape shape = seed % 2 == 0
                                ? test::Shape{.match_percent = 2 + seed, .max_length = 4 + seed}
                                : test::random_shape(random);
  test::StreamBuilder builder;
  test::extend(builder, generated_raw_size, shape, random);

  Generated generated{builder.stream, {}};
  for (std::size_t at = 0; at < builder.stream.size();
       at = test::end_of_group(builder.stream, at)) {
    generated.group_starts.push_back(at);
  }
  return generated;
}

const Generated& generated(std::size_t seed) {
  static std::array<Generated, seed_count> made;
  if (made[seed].stream.empty()) made[seed] = generate(seed);
  return made[seed];
}

}  // namespace

StreamRecipe::StreamRecipe(Choices& choices, std::size_t scale)
    : scale_(scale),
      seed_(choices.below(seed_count)),
      groups_before_(choices.size(scale)),
      repeats_(1 + choices.size(scale)),
      groups_after_(choices.size(scale)) {}

test::Buffer StreamRecipe::around(ConstBytes middle) const {
  const Generated& valid = generated(seed_);
  const auto cut = valid.start_of(groups_before_);
  test::Buffer stream(valid.stream.begin(), cut);
  const std::size_t full = stream.size() + (usual_group_size << scale_);
  for (std::size_t i = 0; i < repeats_ && !middle.empty() && stream.size() < full; ++i) {
    stream.insert(stream.end(), middle.begin(), middle.end());
  }
  stream.insert(stream.end(), cut, valid.start_of(groups_before_ + groups_after_));
  return {stream.begin(), stream.end()};
}

test::Buffer valid_prefix(ConstBytes stream, std::size_t limit) {
  test::Buffer prefix(std::min(validate(stream).size, limit));
  ENSURE(decompress_prefix(stream, prefix).size == prefix.size());
  return prefix;
}

}  // namespace pglz::fuzz

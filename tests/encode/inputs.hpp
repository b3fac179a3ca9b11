// Inputs for the compressor, and checks on what it writes.
#pragma once

#include <array>
#include <cstddef>
#include <random>
#include <vector>

#include "pglz/encode.hpp"
#include "support/buffers.hpp"
#include "support/compression.hpp"

namespace pglz::test {

inline constexpr std::array new_levels = {Level::fast, Level::balanced, Level::best};

/// Used only through operator(), whose results the standard fixes.
using Random = std::mt19937;

enum class Shape {
  noise,
  zeros,
  few_letters,      ///< Two to four of them, at random.
  counter,          ///< Consecutive 64-bit numbers.
  sparse_records,   ///< Two random bytes and seven zeros.
  colliding_words,  ///< Runs of zeros, between words that PostgreSQL hashes like zeros.
  runs,
  short_copies,  ///< Copies of 2 to 6 bytes, which make many paths tie.
  copies,        ///< Copies whose lengths and offsets crowd the format's limits.
  patchwork,     ///< Stretches of all the others.
};
inline constexpr std::size_t shape_count = static_cast<std::size_t>(Shape::patchwork) + 1;

Buffer make_input(Shape shape, std::size_t size, Random& random);

/// Of a random shape.
Buffer make_input(std::size_t size, Random& random);

struct Item {
  std::size_t position;
  std::size_t length;
  std::size_t offset;  ///< 0 for a literal.
};

std::vector<Item> items_of(ConstBytes stream);

/// PostgreSQL decodes the stream to the input, and its items add up to just that.
void check_exact(ConstBytes stream, ConstBytes input);

}  // namespace pglz::test

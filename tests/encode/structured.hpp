// Structured inputs, for finding cliffs: data on which a level is far larger or slower than usual.
// An input is one kind of content in one arrangement, and a seed picks all their parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace pglz::test {

enum class Content {
  noise,
  letters,   ///< At random, from an alphabet of 2 to 64.
  words,     ///< Prose, of a few common words and many rare ones.
  wide,      ///< The same in UTF-16.
  lines,     ///< At random, from a set of 2 to 256 that look alike, as in a stack trace.
  records,   ///< JSON objects with the same keys.
  decimals,  ///< A list of numbers, rising or random.
  counters,  ///< Binary numbers that rise in steps.
  sparse,    ///< Zeros, and a few other bytes.
  runs,
  fibonacci,  ///< Two pieces, in the order of the Fibonacci word.
};

/// All but the first repeat blocks that fit the window.
enum class Arrangement {
  plain,
  repeated,     ///< One block, over and over.
  delayed,      ///< The same, after other content or noise.
  logged,       ///< With a line that differs, also in length, before each copy.
  overwritten,  ///< A few bytes change from each copy to the next.
  edited,       ///< A few bytes are inserted and deleted from each copy to the next.
  shuffled,     ///< Several blocks, in random order.
};

struct StructuredInput {
  std::vector<std::uint8_t> bytes;
  Arrangement arrangement;
  std::string description;
};

/// The same on every machine.
StructuredInput make_structured(Content content, Arrangement arrangement, std::size_t size,
                                std::uint32_t seed);

/// Every content in every arrangement.
std::vector<StructuredInput> structured_inputs(std::size_t size, std::uint32_t seed);

}  // namespace pglz::test

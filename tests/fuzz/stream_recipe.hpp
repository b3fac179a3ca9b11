// Long streams from short inputs. The fast paths start only after kilobytes of valid stream, which
// a fuzzer would take too long to grow.
#pragma once

#include <cstddef>

#include "fuzz/choices.hpp"
#include "support/buffers.hpp"

namespace pglz::fuzz {

/// Some groups of a generated valid stream, the input's own bytes repeated, and more such groups.
class StreamRecipe {
 public:
  /// Each of the three parts has about 2^scale groups at most.
  StreamRecipe(Choices& choices, std::size_t scale);

  /// Has no spare capacity, so that a sanitizer sees any read past its end.
  [[nodiscard]] test::Buffer around(ConstBytes middle) const;

 private:
  std::size_t scale_;
  std::size_t seed_;
  std::size_t groups_before_;
  std::size_t repeats_;
  std::size_t groups_after_;
};

/// The output of the stream's items up to the first bad one, or up to `limit` bytes.
test::Buffer valid_prefix(ConstBytes stream, std::size_t limit = SIZE_MAX);

}  // namespace pglz::fuzz

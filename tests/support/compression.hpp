#pragma once

#include <doctest/doctest.h>

#include <array>

#include "pglz/encode.hpp"
#include "support/buffers.hpp"
#include "support/printing.hpp"

namespace pglz::test {

inline constexpr std::array all_levels = {Level::fast, Level::balanced, Level::best,
                                          Level::postgres};

/// Fails the test unless compress() succeeds.
inline Buffer compressed(ConstBytes input, const CompressOptions& options) {
  Buffer stream(compress_bound(input.size()));
  const Result result = compress(input, stream, options);
  REQUIRE(result.status == Status::ok);
  stream.resize(result.size);
  return stream;
}

}  // namespace pglz::test

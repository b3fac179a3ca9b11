#include <doctest/doctest.h>

#include "pglz/encode.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"

namespace pglz::test {
namespace {

TEST_CASE("level postgres writes PostgreSQL's bytes for real data") {
  for (const Buffer& input : real_data()) {
    Buffer stream(compress_bound(input.size()));
    const Result result =
        compress(input, stream, {.level = Level::postgres, .strategy = default_strategy});
    CHECK(same_bytes({stream.data(), result.size}, reference::compress(input, default_strategy)));
  }
}

}  // namespace
}  // namespace pglz::test

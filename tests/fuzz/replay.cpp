// Runs every fuzz target on its kept inputs.
#include <doctest/doctest.h>

#include <filesystem>
#include <string>

#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace pglz::fuzz {
namespace {

TEST_CASE("the kept inputs pass") {
  for (const Target& target : targets) {
    const std::string folder = test::corpus_path("fuzz/" + std::string(target.name));
    CAPTURE(folder);
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string input = entry.path().filename();
      CAPTURE(input);
      const test::Buffer bytes = test::read_file(entry.path());
      target.run(Choices(bytes));
      ++count;
    }
    CHECK_GT(count, 0);
  }
}

}  // namespace
}  // namespace pglz::fuzz

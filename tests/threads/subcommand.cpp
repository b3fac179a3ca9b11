// The command's own threads.
#include <doctest/doctest.h>

#include "cli/samples.hpp"
#include "cli/workspace.hpp"

namespace pglz::cli {
namespace {

TEST_CASE("export writes the same on many threads as on one") {
  const std::string dump = sample_dump(50);
  Workspace workspace;
  const auto files_with = [&](unsigned threads) {
    Options options;
    options.progress = true;
    options.threads = threads;
    REQUIRE(workspace.run(run_export, workspace.prepare(options, dump)));
    return workspace.files();
  };
  const auto expected = files_with(1);
  CHECK_GT(expected.size(), 100);
  CHECK(files_with(4) == expected);
}

}  // namespace
}  // namespace pglz::cli

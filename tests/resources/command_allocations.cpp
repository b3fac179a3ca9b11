// Every allocation of each subcommand, failed in turn.
#include <doctest/doctest.h>

#include <new>

#include "cli/samples.hpp"
#include "cli/workspace.hpp"
#include "failure.hpp"
#include "resources/failing_allocator.hpp"
#include "toast/values.hpp"

namespace pglz::cli {
namespace {

using test::FailingAllocator;

std::string as_string(ConstBytes bytes) {
  return {bytes.begin(), bytes.end()};
}

/// It either succeeds in full, or says that memory is lacking and leaves only files that are right.
void check_each_allocation(Command command, const Options& options, const std::string& input) {
  Workspace workspace;
  REQUIRE(workspace.run(command, workspace.prepare(options, input)));
  auto expected = workspace.files();

  const std::size_t count = test::fail_each_allocation([&](std::size_t first, bool lasting) {
    CAPTURE(first);
    CAPTURE(lasting);
    const Options placed = workspace.prepare(options, input);
    bool succeeded = false;
    try {
      const FailingAllocator allocator(first, lasting);
      succeeded = workspace.run(command, placed);
    } catch (const std::bad_alloc&) {
      for (const auto& file : workspace.files()) {
        const std::string& name = file.first;
        const std::string& contents = file.second;
        CAPTURE(name);
        REQUIRE(expected.contains(name));
        CHECK(
            (name == "stdout" ? expected[name].starts_with(contents) : expected[name] == contents));
      }
      return;
    }
    CHECK(succeeded);
    CHECK(workspace.files() == expected);
  });
  CHECK_GT(count, 0);
}

Options quiet() {
  Options options;
  options.quiet = true;
  return options;
}

TEST_CASE("pglz compress") {
  Options options = quiet();
  options.level = Level::best;
  check_each_allocation(run_compress, options, as_string(test::words(3000)));
}

TEST_CASE("the subcommands that read a value") {
  Options options = quiet();
  options.offset = from_end(100);
  for (const std::string name : {"inline_pglz_text", "plain4_text", "inline_lz4_text"}) {
    CAPTURE(name);
    if (name == "inline_lz4_text" && !toast::supports(toast::Method::lz4)) continue;
    const test::Buffer datum = test::sample(name).datum;
    for (const std::string& input : {as_string(datum), as_hex(datum)}) {
      options.json = !options.json;
      for (const Command command : {run_decompress, run_slice, run_inspect, run_verify}) {
        check_each_allocation(command, options, input);
      }
      if (name == "inline_pglz_text") check_each_allocation(run_index, options, input);
    }
  }
}

TEST_CASE("pglz export") {
  Options options = quiet();
  options.threads = 2;
  check_each_allocation(run_export, options, sample_dump(1));
}

}  // namespace
}  // namespace pglz::cli

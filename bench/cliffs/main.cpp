// Searches structured inputs for cliffs: data on which a level is far larger or slower than usual.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>

#include "structured.hpp"
#include "support/workloads.hpp"

namespace pglz::bench {
namespace {

struct Measurement {
  test::Arrangement arrangement;
  std::string input;
  double size_ratio;
  double speedup;
  double megabytes_per_second;
};

struct Options {
  std::size_t size = 64 * kilobyte;
  std::uint32_t first_seed = 0;
  std::uint32_t seeds = 4;
  int rounds = 2;
  std::vector<std::string> levels = {"fast", "balanced"};
};

/// Checks the stream, and returns its size and the best time in seconds.
std::pair<double, double> compress_once(const Codec& codec, ConstBytes input, int rounds) {
  std::size_t size = 0;
  const Workload workload = compressing(codec, {{0, input}}, &size);
  run_checked(workload);
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    workload.run();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return {static_cast<double>(size), best.count()};
}

using Measurements = std::map<std::string, std::vector<Measurement>>;

void measure(const test::StructuredInput& input, const Options& options, Measurements& by_level) {
  const auto [postgres_size, postgres_time] =
      compress_once(postgres_codec(), input.bytes, options.rounds);
  for (const Codec& level : our_codecs()) {
    if (std::count(options.levels.begin(), options.levels.end(), level.name) == 0) continue;
    try {
      const auto [size, time] = compress_once(level, input.bytes, options.rounds);
      by_level[level.name].push_back({input.arrangement, input.description, size / postgres_size,
                                      postgres_time / time,
                                      static_cast<double>(options.size) / time / 1e6});
    } catch (const Mismatch& mismatch) {
      throw std::runtime_error("MISMATCH on " + input.description + ": " + mismatch.culprit);
    }
  }
}

/// Prints the geometric mean of a figure, and its worst input in each arrangement.
void print_worst(const char* title, const std::vector<Measurement>& all,
                 double Measurement::*figure, bool lower_is_better) {
  double log_sum = 0;
  std::map<test::Arrangement, const Measurement*> worst;
  for (const Measurement& one : all) {
    log_sum += std::log(one.*figure);
    const Measurement*& known = worst[one.arrangement];
    if (known == nullptr || (one.*figure > known->*figure) == lower_is_better) known = &one;
  }
  std::printf("%s: mean %.2f; the worst of each arrangement:\n", title,
              std::exp(log_sum / static_cast<double>(all.size())));
  for (const auto& [arrangement, one] : worst)
    std::printf("%9.2f  %s\n", one->*figure, one->input.c_str());
}

void run(const Options& options) {
  Measurements by_level;
  for (std::uint32_t seed = 0; seed < options.seeds; ++seed) {
    for (const test::StructuredInput& input :
         test::structured_inputs(options.size, options.first_seed + seed)) {
      measure(input, options, by_level);
    }
  }
  for (const auto& [level, all] : by_level) {
    std::printf("\n== Level %s, on %zu inputs\n", level.c_str(), all.size());
    print_worst("Size, times PostgreSQL's", all, &Measurement::size_ratio, true);
    if (options.rounds == 0) continue;
    print_worst("Speed, times PostgreSQL's", all, &Measurement::speedup, false);
    print_worst("MB/s", all, &Measurement::megabytes_per_second, false);
  }
}

}  // namespace
}  // namespace pglz::bench

int main(int argc, char** argv) try {
  using namespace pglz::bench;
  CLI::App app("Searches generated inputs for those that compress worst or slowest.",
               "pglz-cliffs");
  Options options;
  app.option_defaults()->always_capture_default();
  app.add_option("--size", options.size, "Of each input, in bytes")
      ->check(CLI::Range(256, 1 << 26));
  app.add_option("--seeds", options.seeds, "How many inputs of each kind");
  app.add_option("--first-seed", options.first_seed, "Where their seeds start");
  app.add_option("--rounds", options.rounds, "Keep the best of this many times; 0 for sizes only")
      ->check(CLI::Range(0, 100));
  app.add_option("--levels", options.levels, "The levels to try")
      ->delimiter(',')
      ->check(CLI::IsMember({"fast", "balanced", "best", "postgres"}));
  CLI11_PARSE(app, argc, argv);
  run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "pglz-cliffs: %s\n", error.what());
  return 1;
}

#include "harness/trial.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <limits>

namespace pglz::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// Short rounds are the noisiest and cost little, so they get more than were asked for.
constexpr auto short_round = 100ms;
constexpr int short_round_factor = 5;

constexpr const char* erase_line = "\r\33[K";

bool shows_on_terminal() {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  return is_terminal;
}

bool is_whole(const Cut& cut) {
  return cut.min_size == whole_file.min_size;
}

}  // namespace

Trial::Trial(const Settings& settings, Report& report, std::string name, std::string position,
             ConstBytes contents, Values files)
    : settings_(settings),
      report_(report),
      name_(std::move(name)),
      position_(std::move(position)),
      contents_(contents),
      files_(std::move(files)) {}

Trial::~Trial() {
  if (!settings_.quiet && shows_on_terminal()) std::fputs(erase_line, stderr);
}

Values Trial::values(const Cut& cut) const {
  return is_whole(cut) ? files_ : cut_file(contents_, cut);
}

std::shared_ptr<const Packed> Trial::postgres_streams(const Cut& cut) {
  auto& streams = streams_of_cut_[cut.id];
  if (!streams) {
    streams = std::make_shared<const Packed>(postgres_codec(),
                                             is_whole(cut) ? files_ : sample_file(contents_, cut));
  }
  return streams;
}

void Trial::announce(const std::string& activity) {
  activity_ = activity;
  show_progress("");
}

// A terminal gets one line that changes, and a log a new line every few seconds.
void Trial::show_progress(const std::string& detail) const {
  static Clock::time_point next_update;
  if (settings_.quiet || Clock::now() < next_update) return;
  const bool terminal = shows_on_terminal();
  next_update = Clock::now() + (terminal ? 100ms : 2s);
  std::fprintf(stderr, "%s[%s] %s %s%s%s", terminal ? erase_line : "", position_.c_str(),
               fitted(name_, 16).c_str(), activity_.c_str(), detail.c_str(), terminal ? "" : "\n");
}

std::vector<double> Trial::race(const std::vector<Workload>& workloads) {
  std::vector<double> best(workloads.size(), std::numeric_limits<double>::infinity());
  const auto race_start = Clock::now();
  const std::clock_t cpu_start = std::clock();
  const auto enough = race_start + settings_.rounds * short_round;
  for (int round = 0; round < settings_.rounds * short_round_factor; ++round) {
    if (round >= settings_.rounds && Clock::now() > enough) break;
    for (std::size_t i = 0; i < workloads.size(); ++i) {
      show_progress(", round " + std::to_string(round + 1));
      if (round == 0) workloads[i].prepare();
      const auto start = Clock::now();
      workloads[i].run();
      const auto time = std::max(Clock::now() - start, Clock::duration(1));
      best[i] = std::min(best[i], std::chrono::duration<double>(time).count());
      if (round == 0) workloads[i].verify();
    }
  }
  report_.racing_seconds += std::chrono::duration<double>(Clock::now() - race_start).count();
  report_.racing_cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  return best;
}

void Trial::add_row(const Table& table, const std::vector<double>& values) {
  auto& tables = report_.tables;
  auto found = std::find_if(tables.begin(), tables.end(),
                            [&](const Table& other) { return other.id == table.id; });
  if (found == tables.end()) found = tables.insert(found, table);
  found->rows.push_back({name_, contents_.size() < megabyte, values,
                         values.empty() ? "incompressible: PostgreSQL writes no stream" : ""});
}

std::vector<double> speedups(double first, const std::vector<double>& times) {
  std::vector<double> row = {first};
  for (std::size_t i = 1; i < times.size(); ++i) row.push_back(times[0] / times[i]);
  return row;
}

double throughput(std::size_t bytes, double seconds) {
  return static_cast<double>(bytes) / seconds / 1e6;
}

}  // namespace pglz::bench

// One file's or column's turn in a run: its data, the clock, and its rows in the report.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/report.hpp"
#include "support/codecs.hpp"
#include "support/workloads.hpp"

namespace pglz::bench {

struct Settings {
  int rounds = 3;
  /// The kernels to check and to compare. The selected one, which does all other work, is last.
  std::vector<std::string> kernels;
  bool quiet = false;
  bool columns = false;  ///< Whether a trial is of a column of values, and not of one file.
};

class Trial {
 public:
  /// `files` lie one after another in `contents`. `position`, such as "3/12", is for the progress
  /// line.
  Trial(const Settings& settings, Report& report, std::string name, std::string position,
        ConstBytes contents, Values files);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] ConstBytes contents() const { return contents_; }

  /// All the values of a cut.
  [[nodiscard]] Values values(const Cut& cut) const;

  /// A sample of them, as PostgreSQL compresses it. A sample of whole values is all of them.
  std::shared_ptr<const Packed> postgres_streams(const Cut& cut);

  /// Says on stderr what is going on.
  void announce(const std::string& activity);

  /// Runs the workloads in turn, round after round, and returns the best time of each in seconds.
  /// The first round is verified.
  std::vector<double> race(const std::vector<Workload>& workloads);

  /// Adds this file's row to the table with that id, which is `table` itself the first time. No
  /// values means that PostgreSQL has no stream to measure.
  void add_row(const Table& table, const std::vector<double>& values);

 private:
  void show_progress(const std::string& detail) const;

  const Settings& settings_;
  Report& report_;
  std::string name_;
  std::string position_;
  std::string activity_;
  ConstBytes contents_;
  Values files_;
  std::map<std::string, std::shared_ptr<const Packed>> streams_of_cut_;
};

/// A row of `first`, and then the speed of each later contender, times that of the first.
std::vector<double> speedups(double first, const std::vector<double>& times);

/// In millions of bytes a second.
double throughput(std::size_t bytes, double seconds);

}  // namespace pglz::bench

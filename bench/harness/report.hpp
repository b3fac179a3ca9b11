// The tables that a run fills, and their text and JSON forms.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pglz::bench {

struct Unit {
  const char* name;
  bool summarised;  ///< Whether a mean and a worst file make sense.
  bool lower_is_better;
};

inline constexpr Unit speedup{"speedup", true, false};
inline constexpr Unit size_ratio{"size ratio", true, true};
inline constexpr Unit percent{"%", true, true};
inline constexpr Unit megabytes_per_second{"MB/s", true, false};
inline constexpr Unit microseconds{"us", true, true};
inline constexpr Unit count{"count", false, false};

struct Column {
  std::string heading;
  std::string subheading;
  Unit unit = speedup;
};

/// Stands in a row where PostgreSQL has no stream to measure.
inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

struct Row {
  std::string file;
  bool small = false;          ///< Too little data for its times to be trusted.
  std::vector<double> values;  ///< One for each column, or none.
  std::string remark;          ///< Why there are none.
};

struct Table {
  std::string id;
  std::string title;
  std::string note;
  std::vector<Column> columns;
  std::vector<Row> rows{};
  bool names_worst_cell = false;  ///< For a table whose columns are all speedups of one kind.
};

struct Summary {
  double geometric_mean = 0;
  double worst = 0;
  std::string worst_file;
};

/// Nothing if the column has no values, or holds counts.
std::optional<Summary> summarise(const Table& table, std::size_t column);

/// Why a file lacks rows.
struct Problem {
  std::string path;
  std::string reason;
};

struct Report {
  std::vector<std::pair<std::string, std::string>> setup;
  std::string row_kind = "file";  ///< Or "column".
  std::vector<Table> tables;
  std::vector<Problem> skipped;
  std::vector<Problem> mismatches;
  double racing_seconds = 0;      ///< Spent on timing, by the clock on the wall
  double racing_cpu_seconds = 0;  ///< and on the CPU.
};

/// Null if it wasn't measured.
const Table* find_table(const Report& report, const std::string& id);

/// Whether other programs took the CPU away. That hurts slow contenders most, since a fast one can
/// get a whole round in between.
bool was_disturbed(const Report& report);

/// `text` with control characters and broken UTF-8 replaced, so that it is safe on a terminal.
std::string printable(const std::string& text);

/// The same, padded or cut at the front to `width` characters.
std::string fitted(const std::string& text, std::size_t width);

/// The same, cut to fit into a sentence.
std::string short_name(const std::string& name);

/// About three significant digits, and one more for sizes, which are exact.
std::string format(double value, const Unit& unit);

/// The summary's tables, whose ids start with this, are printed only as one screen.
inline constexpr std::string_view summary_prefix = "summary-";

/// Of those, the table that compares this library with others than PostgreSQL.
inline constexpr const char* ratios_id = "summary-ratios";

/// Empty if the summary wasn't measured.
std::string summary_screen(const Report& report);

/// The setup, the other tables if `with_tables`, the summary, and the verdict.
std::string to_text(const Report& report, bool with_tables);
std::string to_json(const Report& report);

}  // namespace pglz::bench

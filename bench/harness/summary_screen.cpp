// The summary's tables as one screen: a line for each codec and each ratio, however many files
// there are.
#include <array>

#include "harness/report.hpp"

namespace pglz::bench {
namespace {

constexpr std::size_t name_width = 14;
constexpr std::size_t cell_width = 14;

struct Measure {
  const char* id;
  const char* heading;
};

constexpr std::array<Measure, 6> measures = {{{"size", "size"},
                                              {"compress", "compress"},
                                              {"decode", "decode"},
                                              {"prefix", "first 100 B"},
                                              {"middle", "middle 100 B"},
                                              {"suffix", "last 100 B"}}};

const Table* table_of(const Report& report, const char* measure) {
  return find_table(report, std::string(summary_prefix) + measure);
}

/// PostgreSQL's figure with its unit, or a ratio with its worst case.
std::string cell(const Table* table, std::size_t codec) {
  const std::optional<Summary> summary = table == nullptr ? std::nullopt : summarise(*table, codec);
  if (!summary) return "-";
  const Unit& unit = table->columns[codec].unit;
  const std::string mean = format(summary->geometric_mean, unit);
  if (codec == 0) return mean + " " + unit.name;
  return table->rows.size() == 1 ? mean : mean + " (" + format(summary->worst, unit) + ")";
}

std::string padded(const std::string& text) {
  return " " + text + std::string(cell_width - 1 - std::min(cell_width - 1, text.size()), ' ');
}

void end_line(std::string& out) {
  out.erase(out.find_last_not_of(' ') + 1) += '\n';
}

std::string ratio_lines(const Report& report) {
  constexpr std::size_t label_width = name_width + 3 * cell_width;
  const Table* table = find_table(report, ratios_id);
  std::string out;
  for (std::size_t i = 0; table != nullptr && i < table->columns.size(); ++i) {
    const Column& column = table->columns[i];
    const std::optional<Summary> summary = summarise(*table, i);
    out += fitted(column.heading + ", times " + column.subheading, label_width) + " " +
           format(summary ? summary->geometric_mean : not_measured, speedup);
    if (summary && table->rows.size() > 1) {
      out +=
          " (" + format(summary->worst, speedup) + " on " + short_name(summary->worst_file) + ")";
    }
    out += '\n';
  }
  return out;
}

}  // namespace

std::string summary_screen(const Report& report) {
  const Table* sizes = table_of(report, "size");
  if (sizes == nullptr) return "";
  std::string out =
      "\nSizes and speeds are multiples of PostgreSQL's. Each codec reads its own streams.\n";
  if (sizes->rows.size() > 1) {
    out += "They are geometric means over " + std::to_string(sizes->rows.size()) + " " +
           report.row_kind + "s, with the worst " + report.row_kind + " in brackets.\n";
  }
  out += fitted("", name_width);
  for (const Measure& measure : measures) out += padded(measure.heading);
  end_line(out);
  for (std::size_t codec = 0; codec < sizes->columns.size(); ++codec) {
    out += fitted(sizes->columns[codec].heading, name_width);
    for (const Measure& measure : measures)
      out += padded(cell(table_of(report, measure.id), codec));
    end_line(out);
  }
  return out + "\n" + ratio_lines(report);
}

}  // namespace pglz::bench

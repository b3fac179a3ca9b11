#include "harness/report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace pglz::bench {
namespace {

constexpr std::size_t page_width = 100;

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

/// The bytes of the character at the start of `text`; 0 if it is broken or a control character.
std::size_t character_size(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= ' ' && first != 0x7f ? 1 : 0;
  const std::size_t size = first < 0xc2 || first > 0xf4 ? 0
                           : first < 0xe0               ? 2
                           : first < 0xf0               ? 3
                                                        : 4;
  if (size == 0 || size > text.size()) return 0;
  if (first == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0) return 0;
  return std::all_of(&text[1], text.data() + size, is_continuation) ? size : 0;
}

std::size_t character_count(const std::string& text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

void print_wrapped(std::string_view text, std::string& out) {
  while (!text.empty()) {
    const std::size_t end = text.size() <= page_width ? text.size() : text.rfind(' ', page_width);
    out.append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(text.size() - 1, end) + 1);
  }
}

struct Line {
  std::string label;
  std::vector<std::string> cells{};
  std::string remark{};
};

std::vector<Line> lines_of(const Table& table, const std::string& row_kind) {
  Line headings{""};
  Line subheadings{row_kind};
  Line means{"geometric mean"};
  Line worst{"worst " + row_kind};
  bool has_summary = false;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const std::optional<Summary> summary = summarise(table, i);
    has_summary |= summary.has_value();
    headings.cells.push_back(column.heading);
    subheadings.cells.push_back(column.subheading);
    means.cells.push_back(summary ? format(summary->geometric_mean, column.unit) : "");
    worst.cells.push_back(summary ? format(summary->worst, column.unit) : "");
  }
  std::vector<Line> lines = {headings, subheadings};
  for (const Row& row : table.rows) {
    lines.push_back({printable(row.file) + (row.small ? " *" : ""), {}, row.remark});
    for (std::size_t i = 0; i < row.values.size(); ++i) {
      lines.back().cells.push_back(format(row.values[i], table.columns[i].unit));
    }
  }
  if (has_summary && table.rows.size() > 1) lines.insert(lines.end(), {means, worst});
  return lines;
}

std::string worst_cell(const Table& table) {
  std::string line;
  double lowest = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const std::optional<Summary> summary = summarise(table, i);
    if (!summary || summary->worst >= lowest) continue;
    lowest = summary->worst;
    line = "The worst case is " + format(lowest, column.unit) + ": " + column.heading + " " +
           column.subheading + ", on " + short_name(summary->worst_file) + "\n";
  }
  return line;
}

void print_table(const Table& table, const std::string& row_kind, std::string& out) {
  constexpr std::size_t longest_label = 40;
  constexpr std::size_t shortest_label = 14;
  const std::vector<Line> lines = lines_of(table, row_kind);
  std::size_t label_width = 0;
  std::vector<std::size_t> widths(table.columns.size());
  for (const Line& line : lines) {
    label_width = std::max(label_width, character_count(line.label));
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      widths[i] = std::max(widths[i], line.cells[i].size() + 2);
    }
  }
  std::size_t room = page_width;
  for (const std::size_t width : widths) room -= std::min(room, width);
  label_width = std::max(std::min({label_width, room, longest_label}), shortest_label);

  out += "\n== " + table.title + "\n";
  print_wrapped(table.note, out);
  out += '\n';
  for (const Line& line : lines) {
    out += fitted(line.label, label_width);
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      out += right_aligned(line.cells[i], widths[i]);
    }
    out += line.remark.empty() ? "\n" : "  " + line.remark + "\n";
  }
  if (table.names_worst_cell) out += worst_cell(table);
}

/// How much was found right.
std::string checked_counts(const Report& report) {
  const Table* table = find_table(report, "check");
  if (table == nullptr) return "";
  const auto total = [&](std::size_t column) {
    double sum = 0;
    for (const Row& row : table->rows) sum += row.values.at(column);
    return format(sum, count);
  };
  return " Checked with PostgreSQL's codec: " + total(0) + " bytes, " + total(1) + " streams, " +
         total(2) + " slices.";
}

}  // namespace

std::optional<Summary> summarise(const Table& table, std::size_t column) {
  const Unit& unit = table.columns.at(column).unit;
  Summary summary;
  double log_sum = 0;
  int files = 0;
  for (const Row& row : table.rows) {
    if (row.values.empty() || std::isnan(row.values[column])) continue;
    const double value = row.values[column];
    if (files++ == 0 || (unit.lower_is_better ? value > summary.worst : value < summary.worst)) {
      summary.worst = value;
      summary.worst_file = row.file;
    }
    log_sum += std::log(value);
  }
  if (files == 0 || !unit.summarised) return std::nullopt;
  summary.geometric_mean = std::exp(log_sum / files);
  return summary;
}

const Table* find_table(const Report& report, const std::string& id) {
  const auto found = std::find_if(report.tables.begin(), report.tables.end(),
                                  [&](const Table& table) { return table.id == id; });
  return found == report.tables.end() ? nullptr : &*found;
}

std::string format(double value, const Unit& unit) {
  if (std::isnan(value)) return "-";
  int decimals = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  if (unit.name == std::string_view(size_ratio.name)) ++decimals;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*f", unit.summarised ? decimals : 0, value);
  return text.data();
}

bool was_disturbed(const Report& report) {
  return report.racing_seconds > 1 && report.racing_cpu_seconds < 0.9 * report.racing_seconds;
}

std::string printable(const std::string& text) {
  std::string result;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = character_size(rest);
    result += size == 0 ? "?" : rest.substr(0, size);
    rest.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return result;
}

std::string fitted(const std::string& text, std::size_t width) {
  std::string result = printable(text);
  if (character_count(result) > width) {
    while (character_count(result) + 2 > width) result.erase(0, character_size(result));
    result.insert(0, "..");
  }
  return result + std::string(width - character_count(result), ' ');
}

std::string short_name(const std::string& name) {
  constexpr std::size_t longest = 24;
  return fitted(name, std::min(longest, character_count(printable(name))));
}

std::string to_text(const Report& report, bool with_tables) {
  std::string out;
  for (const auto& [name, value] : report.setup) {
    out += fitted(name, 8) + value + "\n";
  }
  bool has_small_files = false;
  for (const Table& table : report.tables) {
    if (with_tables && !table.id.starts_with(summary_prefix)) {
      print_table(table, report.row_kind, out);
    }
    for (const Row& row : table.rows) has_small_files |= row.small;
  }
  out += summary_screen(report) + '\n';
  if (has_small_files) {
    out += with_tables ? "* Under 1 MB" : "Some " + report.row_kind + "s are under 1 MB";
    out += ": the CPU learns so little data by heart, which skews times.\n";
  }
  if (was_disturbed(report)) out += "The machine was busy, so don't trust these speeds.\n";
  for (const Problem& file : report.skipped) {
    out += "Skipped " + printable(file.path) + ": " + file.reason + "\n";
  }
  for (const Problem& file : report.mismatches) {
    out += "MISMATCH in " + printable(file.path) + " " + file.reason + "\n";
  }
  if (report.mismatches.empty()) {
    out += report.tables.empty() ? "Nothing to check.\n"
                                 : "No mismatches." + checked_counts(report) + "\n";
  }
  return out;
}

}  // namespace pglz::bench

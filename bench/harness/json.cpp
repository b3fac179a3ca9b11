#include <nlohmann/json.hpp>

#include "harness/report.hpp"

namespace pglz::bench {
namespace {

using Json = nlohmann::ordered_json;

Json table_to_json(const Table& table) {
  Json columns = Json::array();
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    Json entry = {
        {"heading", column.heading}, {"subheading", column.subheading}, {"unit", column.unit.name}};
    if (const std::optional<Summary> summary = summarise(table, i)) {
      entry["geometric_mean"] = summary->geometric_mean;
      entry["worst"] = summary->worst;
      entry["worst_file"] = summary->worst_file;
    }
    columns.push_back(entry);
  }
  Json rows = Json::array();
  for (const Row& row : table.rows) {
    rows.push_back(
        {{"file", row.file}, {"small", row.small}, {"values", row.values}, {"remark", row.remark}});
  }
  return {{"title", table.title}, {"note", table.note}, {"columns", columns}, {"rows", rows}};
}

Json files_to_json(const std::vector<Problem>& files) {
  Json list = Json::array();
  for (const Problem& file : files) list.push_back({{"path", file.path}, {"reason", file.reason}});
  return list;
}

}  // namespace

std::string to_json(const Report& report) {
  Json json = {{"setup", Json::object()},
               {"row_kind", report.row_kind},
               {"disturbed", was_disturbed(report)},
               {"mismatches", files_to_json(report.mismatches)},
               {"skipped", files_to_json(report.skipped)},
               {"tables", Json::object()}};
  for (const auto& [name, value] : report.setup) json["setup"][name] = value;
  for (const Table& table : report.tables) json["tables"][table.id] = table_to_json(table);
  // File names need not be UTF-8.
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace pglz::bench

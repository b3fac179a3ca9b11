#include "io/report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace pglz::cli {
namespace {

std::string json_of(const Report::Value& value) {
  using Json = nlohmann::json;
  const Json scalar = std::visit([](const auto& held) { return Json(held); }, value);
  // A file's name needn't be UTF-8.
  return scalar.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void Report::set(std::string_view name, Value value) {
  for (auto& field : fields_) {
    if (field.first != name) continue;
    field.second = std::move(value);
    return;
  }
  fields_.emplace_back(name, std::move(value));
}

const Report::Value* Report::find(std::string_view name) const {
  for (const auto& field : fields_) {
    if (field.first == name) return &field.second;
  }
  return nullptr;
}

std::string Report::as_lines(std::string_view end) const {
  constexpr std::size_t label_width = 14;
  std::string lines;
  for (const auto& [name, value] : fields_) {
    if (name == end) break;
    std::string label = std::string(name) + ":";
    std::replace(label.begin(), label.end(), '_', ' ');
    label.resize(label_width, ' ');
    const auto* text = std::get_if<std::string>(&value);
    lines += label + (text != nullptr ? *text : json_of(value)) + "\n";
  }
  return lines;
}

std::string Report::as_json() const {
  std::string members;
  for (const auto& [name, value] : fields_) {
    members += (members.empty() ? "" : ",") + json_of(std::string(name)) + ":" + json_of(value);
  }
  return "{" + members + "}\n";
}

}  // namespace pglz::cli

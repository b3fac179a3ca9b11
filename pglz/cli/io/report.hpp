// Named facts, in order, to be printed for people or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace pglz::cli {

/// Not a JSON object of nlohmann's, which crashes or terminates if an allocation fails.
class Report {
 public:
  using Value = std::variant<std::string, std::uint64_t, bool>;

  /// A name that was set before keeps its place. It must outlive the report.
  void set(std::string_view name, Value value);
  /// Null if it was never set.
  [[nodiscard]] const Value* find(std::string_view name) const;

  /// A line for each field before `end`.
  [[nodiscard]] std::string as_lines(std::string_view end) const;
  /// One line.
  [[nodiscard]] std::string as_json() const;

 private:
  std::vector<std::pair<std::string_view, Value>> fields_;
};

}  // namespace pglz::cli

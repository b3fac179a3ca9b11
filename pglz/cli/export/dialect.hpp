// The ways in which COPY's text and csv formats spell a row, and how to tell which a dump uses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"

namespace pglz::cli {

struct Dialect {
  char line_end = '\n';
  char delimiter = '\t';
  /// Otherwise the text format, where a backslash escapes the next character.
  bool csv = false;
  /// Otherwise bytea_output = escape.
  bool hex = true;
};

struct Field {
  /// As it stands in the line, less the quotes around it.
  std::string_view text;
  /// The quote that enclosed it, or 0.
  char quote = 0;
};

/// Where the three columns are, among `count`.
struct Columns {
  std::size_t id = 0;
  std::size_t number = 1;
  std::size_t data = 2;
  std::size_t count = 3;
};

void split_line(std::string_view line, const Dialect& dialect, std::vector<Field>& fields);

std::string_view trimmed(std::string_view text);
std::optional<std::uint64_t> parse_number(const Field& field);

/// The columns, if these fields name all three.
std::optional<Columns> parse_header(const std::vector<Field>& fields);

/// Returns false if the field is NULL or malformed.
bool parse_bytea(const Field& field, const Dialect& dialect, std::string& bytes);

/// Judges by `sample`, the start of the dump. Throws BadValue if it can't.
Dialect detect_dialect(std::string_view sample, const Options& options);

}  // namespace pglz::cli

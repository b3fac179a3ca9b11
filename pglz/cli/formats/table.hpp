// The one reader of tables in text: psql's in every style, and COPY's text and csv formats.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/byte_stream.hpp"

namespace pglz::cli {

struct Dialect {
  /// With 0, every usual delimiter and quote parts two cells.
  char delimiter = 0;
  /// Otherwise COPY's text format, where a backslash escapes the next character.
  bool csv = true;
  /// Otherwise bytea_output = escape, where spaces and apostrophes are data.
  bool hex = true;
};

struct Cell {
  /// As it stands in the line, less the quotes around it.
  std::string_view text;
  /// The quote that enclosed it, or 0.
  char quote = 0;
};

struct Line {
  /// Without its end, and with psql's Unicode borders and marks in ASCII.
  std::string_view text;
  std::vector<Cell> cells;
  std::uint64_t number = 0;
  bool has_end = true;
  /// A line that is too long to hold comes in pieces.
  bool continues = false;
  bool is_continuation = false;
  /// A rule, such as underlines a header, stands before it.
  bool follows_rule = false;
};

class TableReader {
 public:
  TableReader(ByteStream& text, const Dialect& dialect) : text_(text), dialect_(dialect) {}

  /// The next line that is neither blank nor a rule, or null. Valid until the next call.
  const Line* next();
  /// Makes next() give the same line again.
  void put_back() { again_ = true; }

 private:
  bool read_line();
  void split();

  ByteStream& text_;
  const Dialect dialect_;
  Line line_;
  std::string in_ascii_;
  bool again_ = false;
};

/// Takes padding off a cell, and the marks of a value that runs over several lines. Returns whether
/// a mark says that it goes on in the next.
bool unwrap(std::string_view& text);

/// Whether this is how the server or psql says that a query failed.
bool reports_failure(std::string_view line);

}  // namespace pglz::cli

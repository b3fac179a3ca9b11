// COPY's text and csv formats. Neither spelling of a bytea has a line end, so a row is a line.
#include <algorithm>

#include "export/dialect.hpp"
#include "export/dump.hpp"
#include "failure.hpp"
#include "input/text.hpp"

namespace pglz::cli {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::size_t dialect_sample_size = std::size_t{1} << 20;
// The escape format in COPY's text takes up to 5 characters for a byte.
constexpr std::size_t max_line_size = 6 * max_chunk_size;

// What psql and pg_dump put around the rows: rules, counts, timings, \. and comments. A row has a
// number first, or hex or escapes somewhere.
bool is_remark(std::string_view line) {
  line = trimmed(line);
  if (line == "\\." || std::none_of(line.begin(), line.end(), is_alphanumeric)) return true;
  constexpr std::size_t max_size = 200;
  const char first = *std::find_if(line.begin(), line.end(), is_alphanumeric);
  return line.size() <= max_size && line.find('\\') == npos &&
         (!is_digit(first) || line.starts_with('('));
}

class TextDump {
 public:
  TextDump(Reader& dump, const Dialect& dialect, RowSink& sink)
      : dump_(dump), dialect_(dialect), sink_(sink) {}

  void read() {
    for (std::string_view line = peek_line(); !line.empty(); line = peek_line()) {
      ++line_number_;
      dump_.skip(line.size());
      if (line.size() >= max_line_size) {
        complain("too long for a row of a TOAST table", true);
        continue;
      }
      const bool ended = line.ends_with('\n') || line.ends_with('\r');
      while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
      read_line(line, ended);
    }
  }

 private:
  /// With its line end, if it has one.
  std::string_view peek_line() {
    for (std::size_t searched = 0;;) {
      const std::string_view text = dump_.peek(searched + 1);
      const std::size_t end = text.find(dialect_.line_end, searched);
      if (end != npos) return text.substr(0, end + 1);
      if (text.size() == searched || text.size() >= max_line_size) return text;
      searched = text.size();
    }
  }

  void read_line(std::string_view line, bool ended) {
    split_line(line, dialect_, fields_);
    // A spreadsheet may add empty columns.
    while (dialect_.hex && fields_.size() > columns_.count && fields_.back().text.empty()) {
      fields_.pop_back();
    }
    const auto id = number_in(columns_.id);
    if (id && fields_.size() > 1) return read_row(*id, ended);
    if (const auto named = parse_header(fields_)) {
      columns_ = *named;
    } else if (!is_remark(line) || lacks_only_id()) {
      complain(not_a_number("chunk_id", columns_.id), true);
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> number_in(std::size_t column) const {
    return column < fields_.size() ? parse_number(fields_[column]) : std::nullopt;
  }

  [[nodiscard]] std::string not_a_number(const char* name, std::size_t column) const {
    constexpr std::size_t max_shown = 24;
    std::string shown(column < fields_.size() ? fields_[column].text.substr(0, max_shown) : "");
    std::replace_if(
        shown.begin(), shown.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return std::string(name) + " is '" + shown + "', which is no plain whole number in its range";
  }

  [[nodiscard]] bool lacks_only_id() const {
    return fields_.size() == columns_.count && number_in(columns_.number);
  }

  void read_row(std::uint64_t id, bool ended) {
    Row row{id};
    const std::uint64_t number = number_in(columns_.number).value_or(Row::no_number);
    if (number <= INT32_MAX) row.number = number;

    if (fields_.size() != columns_.count) {
      complain("the row has " + count_of(fields_.size(), "column") + " and not " +
                   std::to_string(columns_.count) + "; other columns need a header line",
               !ended);
    } else if (row.number == Row::no_number) {
      complain(not_a_number("chunk_seq", columns_.number), !ended);
    } else if (!parse_bytea(fields_[columns_.data], dialect_, bytes_) ||
               bytes_.size() > max_chunk_size) {
      complain(ended ? "chunk_data is NULL or malformed" : "the dump is cut short", !ended);
    } else {
      const bool closed = ended || fields_[columns_.data].quote != 0;
      row.state = closed ? Row::State::whole : Row::State::maybe_cut;
      row.data = bytes_;
    }
    sink_.add(row);
  }

  void complain(const std::string& message, bool rows_lost) {
    sink_.complain("line " + std::to_string(line_number_) + ": " + message, rows_lost);
  }

  Reader& dump_;
  const Dialect dialect_;
  RowSink& sink_;
  Columns columns_;
  std::uint64_t line_number_ = 0;
  std::vector<Field> fields_;
  std::string bytes_;
};

}  // namespace

void read_text_dump(Reader& dump, const Options& options, RowSink& sink) {
  TextInput text(dump);
  const std::string_view sample = text.reader().peek(dialect_sample_size);
  // An empty table's dump is empty.
  if (sample.find_first_not_of("\r\n") == npos && sample.size() < dialect_sample_size) return;
  const Dialect dialect = detect_dialect(sample.substr(0, dialect_sample_size), options);
  TextDump(text.reader(), dialect, sink).read();
}

}  // namespace pglz::cli

#include "formats/dump.hpp"

#include <bitset>
#include <charconv>

#include "failure.hpp"
#include "formats/copy_binary.hpp"
#include "formats/dump_dialect.hpp"
#include "formats/text.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t dialect_sample_size = std::size_t{1} << 20;

std::uint32_t as_chunk_number(std::optional<std::uint64_t> number) {
  return number && *number <= INT32_MAX ? *number : Row::no_number;
}

// ---- The binary format ----

std::optional<std::uint64_t> read_number(BinaryCopy& copy) {
  const auto size = copy.next_field();
  if (!size) return {};
  constexpr std::uint64_t integer_size = 4;
  constexpr std::uint64_t bigint_size = 8;
  if (*size != integer_size && *size != bigint_size) {
    throw BadValue("the columns are not chunk_id, chunk_seq and chunk_data, in that order");
  }
  return copy.take_number(*size);
}

void read_binary_dump(ByteStream& dump, RowSink& sink) {
  if (!dump.starts_with(copy_signature)) {
    throw BadValue(
        "the signature of COPY's binary format is missing or altered; a binary dump must not pass "
        "through anything that converts text");
  }
  BinaryCopy copy(dump);
  const auto place = [&] { return "byte " + std::to_string(dump.position()) + ": "; };
  std::optional<Row> row;
  try {
    for (; const auto count = copy.next_row(); row.reset()) {
      if (*count != Columns().count) {
        throw BadValue("a row has " + count_of(*count, "column") + ", and a TOAST table has 3");
      }
      if (const auto id = read_number(copy)) row = Row{*id};
      const std::uint32_t number = as_chunk_number(read_number(copy));
      if (row) row->number = number;
      const auto size = copy.next_field();
      if (size > max_chunk_size)
        throw BadValue("no server has chunks of " + count_of(*size, "byte"));
      const std::string_view data = copy.take(size.value_or(0));
      if (row && number != Row::no_number && size) {
        row = {row->id, number, Row::State::whole, data};
      } else {
        sink.complain(place() + "the row before has a NULL or a negative number");
      }
      if (row) sink.add(*row);
    }
  } catch (const BadValue& fault) {
    if (row) sink.add(*row);
    sink.complain(place() + fault.what());
  }
}

// ---- Text, in which neither spelling of a bytea has a line end ----

// What psql and pg_dump put around the rows: titles, counts, timings, statements and backslash
// commands. A row has a number first, or hex or escapes somewhere.
bool is_remark(std::string_view line) {
  constexpr std::ptrdiff_t max_letters = 200;
  line = trimmed(line);
  if (line.starts_with("--") || line.starts_with("\\restrict ") ||
      line.starts_with("\\unrestrict ") || line.starts_with("\\connect ")) {
    return true;
  }
  return std::ranges::count_if(line, is_alphanumeric) <= max_letters && line.find('\\') == npos &&
         (!is_digit(*std::ranges::find_if(line, is_alphanumeric)) || line.starts_with('('));
}

bool parse_hex(std::string_view text, std::string& bytes) {
  text = bare(text);
  const std::size_t x = text.find_first_not_of('\\');
  if (x <= 2 && lower_case(text[x]) == 'x') text.remove_prefix(x + 1);
  bytes.resize(text.size() / 2);
  return decode_hex_pairs(text, bytes.data()) * 2 == text.size();
}

// bytea's escape format has only printable ASCII, so COPY had no cause to escape anything but a
// backslash, the delimiter or a quote.
bool parse_escapes(const Cell& cell, const Dialect& dialect, std::string& bytes) {
  // csv quotes any cell with a quote in it, so this one has lost its end.
  if (dialect.csv && cell.quote == 0 && cell.text.starts_with('"')) return false;
  const char escape = dialect.csv ? cell.quote : '\\';
  bytes.clear();
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    if (cell.text[i] == escape) {
      if (++i == cell.text.size()) return false;
      if (cell.text[i] != escape && cell.text[i] != dialect.delimiter) return false;
    }
    bytes += cell.text[i];
  }
  std::size_t size = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    auto byte = static_cast<std::uint8_t>(bytes[i]);
    if (byte < ' ' || byte > '~') return false;
    if (byte == '\\' && bytes[++i] != '\\') {
      if (bytes.size() - i < 3) return false;
      const auto [end, error] = std::from_chars(&bytes[i], &bytes[i] + 3, byte, 8);
      if (error != std::errc() || end != &bytes[i] + 3) return false;
      i += 2;
    }
    bytes[size++] = static_cast<char>(byte);
  }
  bytes.resize(size);
  return true;
}

/// The digits of a line that holds nothing else, but for borders and marks.
std::string_view lone_digits(std::string_view line, bool& goes_on) {
  const std::size_t start = leading(line, [](char c) { return !is_alphanumeric(c); }).size();
  const std::string_view digits = leading(line.substr(start), is_hex_digit);
  std::string_view rest = line.substr(start + digits.size());
  goes_on = trimmed(rest).find_first_of(".+") == 0;
  return std::ranges::any_of(rest, is_alphanumeric) ? std::string_view() : digits;
}

class TextDump {
 public:
  TextDump(ByteStream& text, const Dialect& dialect, RowSink& sink)
      : table_(text, dialect), dialect_(dialect), sink_(sink) {}

  void read() {
    while ((line_ = table_.next()) != nullptr) {
      line_number_ = line_->number;
      if (line_->continues || line_->is_continuation) {
        if (!line_->is_continuation) complain("too long for a row of a TOAST table");
      } else {
        read_line();
      }
    }
    finish_record();
  }

 private:
  void read_line() {
    cells_ = line_->cells;
    // A spreadsheet may add empty columns.
    while (dialect_.hex && cells_.size() > columns_.count && cells_.back().text.empty()) {
      cells_.pop_back();
    }
    if (cells_.size() > 1 && number_in(chunk_id)) {
      finish_record();
      expanded_ = false;
      read_row();
    } else if (const auto named = parse_header(cells_)) {
      columns_ = *named;
    } else if (const auto column = parse_name(cells_[0])) {
      read_expanded(*column);
    } else if (reports_failure(line_->text)) {
      complain("the query failed: " + shown(line_->text, max_message_size));
    } else if (last_id_ && line_->text.size() > 1 &&
               std::ranges::all_of(trimmed(line_->text), is_hex_digit)) {
      if (line_->has_end) sink_.add({*last_id_});
      complain("these digits stand in no row");
    } else if (!is_other_column() && (!is_remark(line_->text) ||
                                      (cells_.size() == columns_.count && number_in(chunk_seq)))) {
      complain(not_a_number("chunk_id", chunk_id));
    }
  }

  [[nodiscard]] bool is_other_column() const { return expanded_ && cells_.size() > 1; }

  void read_row() {
    Row row{*number_in(chunk_id), as_chunk_number(number_in(chunk_seq))};
    if (cells_.size() != columns_.count) {
      complain("the row has " + count_of(cells_.size(), "column") + " and not " +
               std::to_string(columns_.count) + "; other columns need a header line");
    } else if (row.number == Row::no_number) {
      complain(not_a_number("chunk_seq", chunk_seq));
    } else {
      read_data(cells_[columns_.place[chunk_data]], row);
    }
    add(row);
  }

  // psql's expanded output has a line for each column: its name, and then its value.
  void read_expanded(Column column) {
    if (seen_[column]) finish_record();
    expanded_ = seen_[column] = true;
    const Cell value = cells_.size() > 1 ? cells_[1] : Cell{};
    if (column == chunk_id) record_id_ = parse_number(value);
    if (column == chunk_seq) record_.number = as_chunk_number(parse_number(value));
    if (column == chunk_data) read_data(value, record_);
    if (seen_.all()) finish_record();
  }

  void finish_record() {
    if (std::exchange(seen_, {}).none()) return;
    if (!record_id_ || record_.number == Row::no_number || record_.data.empty()) {
      complain("the record lacks a chunk_id, a chunk_seq or chunk_data");
      record_.state = Row::State::unreadable;
    }
    if (record_id_) add({*record_id_, record_.number, record_.state, record_.data});
    record_ = {};
    record_id_.reset();
  }

  void read_data(Cell cell, Row& row) {
    bool closed = line_->has_end || cell.quote != 0;
    bool goes_on = dialect_.hex && unwrap(cell.text);
    if (goes_on) wrapped_ = cell.text;
    while (goes_on && wrapped_.size() <= 4 * max_chunk_size && (line_ = table_.next()) != nullptr) {
      bool more = false;
      const std::string_view digits = lone_digits(line_->text, more);
      if (digits.empty()) {
        table_.put_back();
        break;
      }
      cell.text = wrapped_ += digits;
      closed = line_->has_end;
      goes_on = more;
    }
    if (!goes_on &&
        (dialect_.hex ? parse_hex(cell.text, bytes_) : parse_escapes(cell, dialect_, bytes_)) &&
        !bytes_.empty() && bytes_.size() <= max_chunk_size) {
      row.state = closed ? Row::State::whole : Row::State::maybe_cut;
      row.data = bytes_;
    } else {
      const bool cut = !closed || line_ == nullptr;
      complain(cut ? "the dump is cut short" : "chunk_data is NULL, malformed or too long");
    }
  }

  void add(const Row& row) {
    sink_.add(row);
    last_id_ = row.id;
  }

  [[nodiscard]] Cell cell_of(Column column) const {
    return columns_.place[column] < cells_.size() ? cells_[columns_.place[column]] : Cell{};
  }

  [[nodiscard]] std::optional<std::uint64_t> number_in(Column column) const {
    return parse_number(cell_of(column));
  }

  [[nodiscard]] std::string not_a_number(const char* name, Column column) const {
    return std::string(name) + " is '" + shown(cell_of(column).text, max_number_size) +
           "', which is no plain whole number in its range";
  }

  static std::string shown(std::string_view text, std::size_t limit) {
    std::string start(text.substr(0, limit));
    std::ranges::replace_if(
        start, [](char c) { return c < ' ' || c > '~'; }, '?');
    return start;
  }

  void complain(const std::string& message) {
    sink_.complain("line " + std::to_string(line_number_) + ": " + message);
  }

  static constexpr std::size_t max_number_size = 24;
  static constexpr std::size_t max_message_size = 200;

  TableReader table_;
  const Dialect dialect_;
  RowSink& sink_;
  Columns columns_;
  const Line* line_ = nullptr;
  std::uint64_t line_number_ = 0;
  std::vector<Cell> cells_;
  std::string wrapped_;
  std::string bytes_;
  std::optional<std::uint64_t> last_id_;

  // The record of expanded output that is being read.
  bool expanded_ = false;
  std::bitset<3> seen_;
  std::optional<std::uint64_t> record_id_;
  Row record_;
};

}  // namespace

void read_dump(ByteStream& dump, const Options& options, RowSink& sink) {
  if (options.copy_format == CopyFormat::binary ||
      (options.copy_format == CopyFormat::detect && dump.starts_with("PGCOPY"))) {
    return read_binary_dump(dump, sink);
  }
  ByteStream text = open_text(dump);
  const std::string_view sample = text.peek(dialect_sample_size).substr(0, dialect_sample_size);
  // An empty table's dump is empty.
  if (sample.size() < dialect_sample_size &&
      std::ranges::all_of(sample, [](char c) { return c == '\r' || c == '\n' || is_blank(c); })) {
    return;
  }
  TextDump(text, detect_dialect(sample, options), sink).read();
}

}  // namespace pglz::cli

#include "formats/dump_dialect.hpp"

#include <charconv>

#include "failure.hpp"
#include "formats/recognise.hpp"
#include "formats/text.hpp"

namespace pglz::cli {
namespace {

// A space comes last, since it also pads the others.
constexpr std::string_view delimiters = "\t,;|:^~#!@$%&*/=\x01\x1e\x1f ";

using Chunks = std::vector<std::string>;

/// What the sample's lines come to with one delimiter.
struct Trial {
  bool has_header = false;
  /// Cells stand among spaces, as in psql's tables.
  bool padded = false;
  bool quoted = false;
  /// Each row from the start of its chunk_data on: until the dialect is known, its end is not.
  Chunks chunks;

  [[nodiscard]] std::size_t score() const { return chunks.size() + (has_header ? 1 : 0); }
};

Trial try_delimiter(std::string_view sample, char delimiter) {
  Trial trial;
  Columns columns;
  ByteStream text(sample);
  TableReader table(text, {delimiter});
  while (const Line* line = table.next()) {
    const std::vector<Cell>& cells = line->cells;
    const auto [id, number, data] = columns.place;
    const auto add = [&](const Cell& cell, bool is_last, const Cell& before) {
      trial.chunks.emplace_back(is_last && cell.quote == 0
                                    ? line->text.substr(cell.text.data() - line->text.data())
                                    : cell.text);
      trial.padded = trial.padded || before.text.find(' ') != npos;
      trial.quoted = trial.quoted || before.quote != 0 || (cell.quote == '"' && delimiter != '\t');
    };
    if (const auto named = parse_header(cells)) {
      columns = *named;
      trial.has_header = true;
    } else if (cells.size() > 1 && parse_name(cells[0]) == chunk_data) {
      add(cells[1], true, cells[0]);
    } else if (cells.size() >= columns.count && parse_number(cells[id]) &&
               parse_number(cells[number])) {
      add(cells[data], data + 1 == columns.count, cells[number]);
    }
  }
  return trial;
}

bool is_marked_hex(std::string_view chunk) {
  chunk = trimmed(chunk);
  if (chunk.starts_with('"')) chunk.remove_prefix(1);
  const std::size_t x = chunk.find_first_not_of('\\');
  return (x == 1 || x == 2) && (chunk[x] == 'x' || chunk[x] == 'X');
}

bool is_bare_hex(std::string_view chunk) {
  return !chunk.empty() && std::ranges::all_of(chunk, is_hex_digit);
}

bool detect_hex(const Chunks& chunks) {
  const auto is_null = [](std::string_view chunk) { return chunk.empty() || chunk == "\\N"; };
  const std::size_t given = chunks.size() - std::ranges::count_if(chunks, is_null);
  const std::size_t marked = std::ranges::count_if(chunks, is_marked_hex);
  if (marked * 2 >= given) return true;
  const std::size_t bare = std::ranges::count_if(chunks, is_bare_hex);
  if (bare * 2 > given) {
    throw BadValue(
        "chunk_data is hex digits without \\x, which may be encoded bytes or the text itself; "
        "give --bytea hex or --bytea escape");
  }
  return false;
}

// Whether one of `characters` follows an odd run of backslashes.
bool any_escapes(const Chunks& chunks, std::string_view characters) {
  return std::ranges::any_of(chunks, [&](std::string_view chunk) {
    std::size_t run = 0;
    return std::ranges::any_of(chunk, [&](char c) {
      const bool found = run % 2 == 1 && characters.find(c) != npos;
      run = c == '\\' ? run + 1 : 0;
      return found;
    });
  });
}

// The text format doubles the backslash of an octal escape, and it alone escapes the delimiter.
bool detect_csv_with_escapes(const Trial& trial, char delimiter) {
  const Chunks& chunks = trial.chunks;
  if (any_escapes(chunks, "0123")) return true;
  if (any_escapes(chunks, {&delimiter, 1}) || (delimiter == '\t' && !trial.quoted)) return false;
  if (std::ranges::none_of(chunks,
                           [](std::string_view chunk) { return chunk.find('\\') != npos; })) {
    return true;
  }
  throw BadValue(
      "the backslashes in chunk_data read differently as text and as csv; "
      "give --format text or --format csv");
}

}  // namespace

std::optional<Column> parse_name(const Cell& cell) {
  constexpr std::size_t examined = 64;
  std::string name;
  for (const char c : trimmed(cell.text).substr(0, examined)) {
    if (is_alphanumeric(c)) name += lower_case(c);
  }
  if (name == "chunkid") return chunk_id;
  if (name == "chunkseq") return chunk_seq;
  if (name == "chunkdata") return chunk_data;
  return {};
}

std::optional<Columns> parse_header(const std::vector<Cell>& cells) {
  Columns columns{{npos, npos, npos}, cells.size()};
  for (std::size_t place = cells.size(); place-- > 0;) {
    if (const auto column = parse_name(cells[place])) columns.place[*column] = place;
  }
  return std::ranges::max(columns.place) == npos ? std::nullopt : std::optional(columns);
}

std::string_view bare(std::string_view text) {
  text = trimmed(text);
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::optional<std::uint64_t> parse_number(const Cell& cell) {
  const std::string_view text = bare(cell.text);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

Dialect detect_dialect(std::string_view sample, const Options& options) {
  Dialect dialect;
  Trial best;
  for (const char delimiter : delimiters) {
    // A bar also stands for psql's Unicode borders.
    if (delimiter != '|' && sample.find(delimiter) == npos) continue;
    Trial trial = try_delimiter(sample, delimiter);
    if (trial.score() <= best.score()) continue;
    best = std::move(trial);
    dialect.delimiter = delimiter;
  }
  if (best.score() == 0) {
    const std::string advice = archive_advice(sample);
    throw BadValue("found no row of two whole numbers and a bytea; " +
                   (advice.empty() ? "export reads the output of `COPY (SELECT * FROM "
                                     "pg_toast.pg_toast_N) TO`"
                                   : advice));
  }

  dialect.hex = options.bytea_format == ByteaFormat::detect
                    ? detect_hex(best.chunks)
                    : options.bytea_format == ByteaFormat::hex;
  if (!dialect.hex && best.padded) {
    throw BadValue("chunk_data is not hex, so its spaces can't be told from padding; use COPY");
  }
  // Hex needs no escapes, so the csv rules read both formats.
  dialect.csv = dialect.hex || (options.copy_format == CopyFormat::detect
                                    ? detect_csv_with_escapes(best, dialect.delimiter)
                                    : options.copy_format == CopyFormat::csv);
  return dialect;
}

}  // namespace pglz::cli

// Telling a dump's dialect from its start.
#include "export/dialect.hpp"

#include <algorithm>

#include "failure.hpp"
#include "input/text.hpp"

namespace pglz::cli {
namespace {

constexpr auto npos = std::string_view::npos;

// A space comes last, since it also pads the others.
constexpr std::string_view delimiters = "\t,;|:^~#!@$%&*/=\x01\x1e\x1f ";

using Lines = std::vector<std::string_view>;

Lines split_lines(std::string_view sample, char line_end) {
  constexpr std::size_t max_lines = 1000;
  Lines lines;
  while (!sample.empty() && lines.size() < max_lines) {
    std::string_view line = sample.substr(0, sample.find(line_end));
    sample.remove_prefix(std::min(line.size() + 1, sample.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

/// What the sample's lines come to with one delimiter.
struct Trial {
  bool has_header = false;
  /// Numbers stand among spaces, as in psql's tables.
  bool padded = false;
  bool quoted = false;
  /// Each row from the start of its chunk_data on: until the dialect is known, its end is not.
  Lines chunks;

  [[nodiscard]] std::size_t score() const { return chunks.size() + (has_header ? 1 : 0); }
};

Trial try_delimiter(const Lines& lines, char delimiter) {
  Trial trial;
  Columns columns;
  std::vector<Field> fields;
  for (const std::string_view line : lines) {
    split_line(line, {.delimiter = delimiter, .csv = true}, fields);
    if (const auto named = parse_header(fields)) {
      columns = *named;
      trial.has_header = true;
    } else if (fields.size() >= columns.count && parse_number(fields[columns.id]) &&
               parse_number(fields[columns.number])) {
      const Field& data = fields[columns.data];
      const bool is_last = columns.data + 1 == columns.count && data.quote == 0;
      trial.chunks.push_back(is_last ? line.substr(data.text.data() - line.data()) : data.text);
      trial.padded = trial.padded || fields[columns.number].text.find(' ') != npos;
      trial.quoted =
          trial.quoted || fields[columns.id].quote != 0 || (data.quote == '"' && delimiter != '\t');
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
  return !chunk.empty() && std::all_of(chunk.begin(), chunk.end(), is_hex_digit);
}

bool detect_hex(const Lines& chunks) {
  const auto is_null = [](std::string_view chunk) { return chunk.empty() || chunk == "\\N"; };
  const std::size_t given = chunks.size() - std::count_if(chunks.begin(), chunks.end(), is_null);
  const std::size_t marked = std::count_if(chunks.begin(), chunks.end(), is_marked_hex);
  if (marked * 2 >= given) return true;
  const std::size_t bare = std::count_if(chunks.begin(), chunks.end(), is_bare_hex);
  if (bare * 2 > given) {
    throw BadValue(
        "chunk_data is hex digits without \\x, which may be encoded bytes or the text itself; "
        "give --bytea hex or --bytea escape");
  }
  return false;
}

// Whether one of `characters` follows an odd run of backslashes.
bool any_escapes(const Lines& chunks, std::string_view characters) {
  return std::any_of(chunks.begin(), chunks.end(), [&](std::string_view chunk) {
    std::size_t run = 0;
    return std::any_of(chunk.begin(), chunk.end(), [&](char c) {
      const bool found = run % 2 == 1 && characters.find(c) != npos;
      run = c == '\\' ? run + 1 : 0;
      return found;
    });
  });
}

// The text format doubles the backslash of an octal escape, and it alone escapes the delimiter.
bool detect_csv_with_escapes(const Trial& trial, char delimiter) {
  const Lines& chunks = trial.chunks;
  if (any_escapes(chunks, "0123")) return true;
  if (any_escapes(chunks, {&delimiter, 1}) || (delimiter == '\t' && !trial.quoted)) return false;
  if (std::none_of(chunks.begin(), chunks.end(),
                   [](std::string_view chunk) { return chunk.find('\\') != npos; })) {
    return true;
  }
  throw BadValue(
      "the backslashes in chunk_data read differently as text and as csv; "
      "give --format text or --format csv");
}

}  // namespace

Dialect detect_dialect(std::string_view sample, const Options& options) {
  Dialect dialect;
  if (sample.find('\n') == npos && sample.find('\r') != npos) dialect.line_end = '\r';
  const Lines lines = split_lines(sample, dialect.line_end);

  Trial best;
  for (const char delimiter : delimiters) {
    Trial trial = try_delimiter(lines, delimiter);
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

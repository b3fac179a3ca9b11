// Reading the fields of a line in a known dialect.
#include <algorithm>
#include <charconv>

#include "export/dialect.hpp"
#include "input/text.hpp"

namespace pglz::cli {
namespace {

constexpr auto npos = std::string_view::npos;

// A quote inside the field is doubled.
std::size_t find_closing_quote(std::string_view line) {
  std::size_t at = line.find(line[0], 1);
  while (at != npos && at + 1 < line.size() && line[at + 1] == line[0]) {
    at = line.find(line[0], at + 2);
  }
  return at;
}

std::size_t find_delimiter(std::string_view line, const Dialect& dialect) {
  for (std::size_t at = line.find(dialect.delimiter); at != npos;
       at = line.find(dialect.delimiter, at + 1)) {
    const std::size_t backslashes = at - (line.substr(0, at).find_last_not_of('\\') + 1);
    if (dialect.csv || backslashes % 2 == 0) return at;
  }
  return npos;
}

// split_line() leaves the quotes of a field that has spaces around them.
std::string_view bare(std::string_view text) {
  text = trimmed(text);
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

bool parse_hex(std::string_view text, std::string& bytes) {
  text = bare(text);
  const std::size_t x = text.find_first_not_of('\\');
  if (x <= 2 && (text[x] == 'x' || text[x] == 'X')) text.remove_prefix(x + 1);
  bytes.resize(text.size() / 2);
  return !text.empty() && decode_hex_pairs(text, bytes.data()) * 2 == text.size();
}

// Takes off what COPY added. bytea's escape format has only printable ASCII, so COPY had no cause
// to escape anything but a backslash, the delimiter or a quote.
bool remove_copy_escapes(const Field& field, const Dialect& dialect, std::string& plain) {
  const char escape = dialect.csv ? field.quote : '\\';
  plain.clear();
  for (std::size_t i = 0; i < field.text.size(); ++i) {
    if (field.text[i] == escape) {
      if (++i == field.text.size()) return false;
      if (field.text[i] != escape && field.text[i] != dialect.delimiter) return false;
    }
    plain += field.text[i];
  }
  return true;
}

bool decode_escape_format(std::string& text) {
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned byte = static_cast<unsigned char>(text[i]);
    if (byte < ' ' || byte > '~') return false;
    if (byte == '\\' && text[++i] != '\\') {
      const char* const digits = text.data() + i;
      if (text.size() - i < 3 || std::from_chars(digits, digits + 3, byte, 8).ptr != digits + 3 ||
          byte > UINT8_MAX) {
        return false;
      }
      i += 2;
    }
    text[size++] = static_cast<char>(byte);
  }
  text.resize(size);
  return true;
}

}  // namespace

void split_line(std::string_view line, const Dialect& dialect, std::vector<Field>& fields) {
  // Bounds the memory for a line of delimiters.
  constexpr std::size_t max_fields = 64;
  fields.clear();
  while (fields.size() < max_fields) {
    // An apostrophe may start a chunk in the escape format, but no number and no hex.
    const bool quoted =
        dialect.csv && (line.starts_with('"') || (dialect.hex && line.starts_with('\'')));
    const std::size_t close = quoted ? find_closing_quote(line) : npos;
    std::size_t end = npos;
    if (close != npos && (close + 1 == line.size() || line[close + 1] == dialect.delimiter)) {
      fields.push_back({line.substr(1, close - 1), line[0]});
      end = close + 1;
    } else {
      end = find_delimiter(line, dialect);
      fields.push_back({line.substr(0, end)});
    }
    if (end >= line.size()) return;
    line.remove_prefix(end + 1);
  }
}

std::string_view trimmed(std::string_view text) {
  // Bytes beyond ASCII stand for the likes of a no-break space.
  const auto is_blank = [](unsigned char c) { return c == ' ' || c == '\t' || c > 127; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::uint64_t> parse_number(const Field& field) {
  const std::string_view text = bare(field.text);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return number;
}

std::optional<Columns> parse_header(const std::vector<Field>& fields) {
  const auto find = [&](std::string_view name) {
    const auto has_name = [&](const Field& field) {
      std::string_view rest = name;
      for (const char c : field.text) {
        if (!is_alphanumeric(c)) continue;
        if (!rest.starts_with(static_cast<char>(c | ('a' ^ 'A')))) return false;
        rest.remove_prefix(1);
      }
      return rest.empty();
    };
    return static_cast<std::size_t>(std::find_if(fields.begin(), fields.end(), has_name) -
                                    fields.begin());
  };
  const Columns columns{find("chunkid"), find("chunkseq"), find("chunkdata"), fields.size()};
  if (std::max({columns.id, columns.number, columns.data}) == fields.size()) return {};
  return columns;
}

bool parse_bytea(const Field& field, const Dialect& dialect, std::string& bytes) {
  if (dialect.hex) return parse_hex(field.text, bytes);
  // csv quotes any field with a quote in it, so this one has lost its end.
  if (dialect.csv && field.quote == 0 && field.text.starts_with('"')) return false;
  return remove_copy_escapes(field, dialect, bytes) && decode_escape_format(bytes) &&
         !bytes.empty();
}

}  // namespace pglz::cli

#include "formats/table.hpp"

#include <array>
#include <utility>

#include "formats/text.hpp"

namespace pglz::cli {
namespace {

// No row of a TOAST table comes near these.
constexpr std::size_t max_line_size = std::size_t{1} << 20;
constexpr std::size_t max_cells = 2048;

// Looks in steps, so that the kind of line end that a text lacks is not sought to its end.
std::size_t find_line_end(ByteStream& text) {
  constexpr std::size_t step = 8192;
  for (std::size_t at = 0; at < max_line_size; at += step) {
    std::string_view part = text.peek(at + step).substr(at, step);
    const std::size_t size = part.substr(0, part.find('\n')).find('\r');
    const std::size_t end = std::min({size, part.find('\n'), part.size()});
    if (end < step) return at + end;
  }
  return max_line_size;
}

void spell_in_ascii(std::string_view line, std::string& ascii) {
  static constexpr std::pair<std::string_view, char> symbols[] = {
      {"│", '|'}, {"║", '|'}, {"─", '-'}, {"═", '-'}, {"…", '.'}, {"↵", '+'}};
  ascii.clear();
  while (!line.empty()) {
    const auto* found = std::ranges::find_if(
        symbols, [&](const auto& symbol) { return line.starts_with(symbol.first); });
    const bool is_symbol = found != std::end(symbols);
    ascii += is_symbol ? found->second : line[0];
    line.remove_prefix(is_symbol ? found->first.size() : 1);
  }
}

// A quote inside the cell is doubled.
std::size_t find_closing_quote(std::string_view line) {
  std::size_t at = line.find(line[0], 1);
  while (at != npos && at + 1 < line.size() && line[at + 1] == line[0]) {
    at = line.find(line[0], at + 2);
  }
  return at;
}

std::size_t find_delimiter(std::string_view line, const Dialect& dialect) {
  static constexpr auto is_inside_cell = [] {
    std::array<bool, 256> inside{};
    inside.fill(true);
    for (const char c : std::string_view("|,;\t\"'")) inside[c] = false;
    return inside;
  }();
  if (dialect.delimiter == 0) {
    return leading(line, [](unsigned char c) { return is_inside_cell[c]; }).size();
  }
  for (std::size_t at = line.find(dialect.delimiter); at != npos;
       at = line.find(dialect.delimiter, at + 1)) {
    const std::size_t backslashes = at - (line.substr(0, at).find_last_not_of('\\') + 1);
    if (dialect.csv || backslashes % 2 == 0) return at;
  }
  return npos;
}

}  // namespace

const Line* TableReader::next() {
  if (std::exchange(again_, false)) return &line_;
  line_.follows_rule = false;
  while (read_line()) {
    if (std::ranges::any_of(line_.text, is_alphanumeric)) {
      split();
      return &line_;
    }
    line_.follows_rule = line_.follows_rule || line_.text.find_first_of("-=") != npos;
  }
  return nullptr;
}

bool TableReader::read_line() {
  const std::size_t size = find_line_end(text_);
  const std::string_view text = text_.peek(size + 2);
  if (text.empty()) return false;
  line_.is_continuation = line_.continues;
  if (!line_.continues) ++line_.number;
  line_.has_end = size < text.size() && (text[size] == '\n' || text[size] == '\r');
  line_.continues = !line_.has_end && size < text.size();
  text_.skip(size + (text.substr(size).starts_with("\r\n") ? 2 : line_.has_end ? 1 : 0));
  line_.text = text.substr(0, size);
  if (line_.text.find("│"[0]) != npos) {
    spell_in_ascii(line_.text, in_ascii_);
    line_.text = in_ascii_;
  }
  return true;
}

void TableReader::split() {
  std::string_view rest = line_.text;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  if (dialect_.hex && rest.starts_with("| ")) rest.remove_prefix(1);  // psql's frame
  line_.cells.clear();
  while (line_.cells.size() < max_cells) {
    if (dialect_.hex && dialect_.delimiter == ' ') rest = trimmed(rest);
    const bool quoted = dialect_.csv && dialect_.delimiter != 0 &&
                        (rest.starts_with('"') || (dialect_.hex && rest.starts_with('\'')));
    std::size_t end = quoted ? find_closing_quote(rest) : npos;
    if (end != npos && (end + 1 == rest.size() || rest[end + 1] == dialect_.delimiter)) {
      line_.cells.push_back({rest.substr(1, end - 1), rest[0]});
      ++end;
    } else {
      end = find_delimiter(rest, dialect_);
      line_.cells.push_back({rest.substr(0, end)});
    }
    if (end >= rest.size()) return;
    rest.remove_prefix(end + 1);
  }
}

bool unwrap(std::string_view& text) {
  text = text.substr(
      leading(text, [](char c) { return is_blank(c) || c == '.' || c == ':' || c == '>'; }).size());
  text = trimmed(text);
  const bool goes_on = text.ends_with('.') || text.ends_with('+') || text.ends_with('\\');
  if (goes_on) text = trimmed(text.substr(0, text.size() - 1));
  return goes_on;
}

bool reports_failure(std::string_view line) {
  constexpr std::size_t examined = 200;
  std::string text(line.substr(0, examined));
  if (text.starts_with("--")) return false;
  // In any language the server starts with a word in capitals, a colon and two spaces.
  const std::string word = text.substr(0, text.find(":  "));
  std::ranges::transform(text, text.begin(), lower_case);
  if (word.size() < text.size() && word != "NOTICE" && word != "INFO" &&
      std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; })) {
    return true;
  }
  return std::ranges::any_of(
      std::array{"error:", "fatal:", "connection to server", "closed the connection",
                 "out of memory", "transfer failed", "lost synchronization"},
      [&](const char* phrase) { return text.find(phrase) != npos; });
}

}  // namespace pglz::cli

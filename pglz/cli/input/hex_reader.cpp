#include "input/hex_reader.hpp"

#include <algorithm>

#include "input/text.hpp"

namespace pglz::cli {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::size_t max_header_lines = 200;
// A line is judged by this much of its start, with each run of padding cut short.
constexpr std::size_t line_sample_size = 1024;
constexpr std::size_t kept_padding = 8;
// PostgreSQL's limit on a column's name.
constexpr std::size_t max_name_size = 63;
// No word of a header or footer has this many hex digits in a row.
constexpr std::size_t telling_digits = 16;

constexpr const char* one_value_only = "there is more than one value; select one row and column";

// psql's Unicode borders and wrap marks, in whatever encoding.
bool is_beyond_ascii(char c) {
  return static_cast<unsigned char>(c) > 127;
}

bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

bool is_padding(char c) {
  return c == ' ' || c == '-' || c == '=' || is_beyond_ascii(c);
}

// What may stand before the digits of a line: indent, border, wrap mark or quote.
bool is_margin(char c) {
  return std::string_view(" \t|.:;\"'>").find(c) != npos || is_beyond_ascii(c);
}

template <class Predicate>
std::string_view leading(std::string_view text, Predicate matches) {
  return text.substr(0, std::find_if_not(text.begin(), text.end(), matches) - text.begin());
}

std::string_view without_margin(std::string_view line) {
  return line.substr(leading(line, is_margin).size());
}

bool has_digit_run(std::string_view text) {
  std::size_t run = 0;
  return std::any_of(text.begin(), text.end(), [&](char c) {
    run = is_hex_digit(c) ? run + 1 : 0;
    return run == telling_digits;
  });
}

// Where the digits after \x, \\x or 0x start.
std::size_t find_marked_digits(std::string_view line) {
  for (std::size_t x = 1; x + 1 < line.size(); ++x) {
    if ((line[x] != 'x' && line[x] != 'X') || !is_hex_digit(line[x + 1])) continue;
    if (line[x - 1] != '\\' && line[x - 1] != '0') continue;
    const std::size_t before = line.find_last_not_of('\\', x - 1);
    const std::size_t start = line[x - 1] == '0' ? x - 1 : before + 1;
    if (start == 0 || !is_alphanumeric(line[start - 1])) return x + 1;
  }
  return npos;
}

// Damaged digits must count too, or their line would be dropped as a header.
bool starts_with_digits(std::string_view text) {
  const std::string_view word = leading(text, is_alphanumeric);
  const std::size_t digits = std::count_if(word.begin(), word.end(), is_hex_digit);
  return !word.empty() && (digits == word.size() || is_digit(word[0]) ||
                           (digits >= telling_digits && digits * 4 >= word.size() * 3));
}

// The line from its unmarked digits on, if it has any. Expanded output puts "name |" first.
std::string_view find_bare_digits(std::string_view line) {
  line = without_margin(line);
  if (starts_with_digits(line)) return line;
  const std::size_t bar =
      leading(line, [](char c) { return c != '|' && c != ',' && !is_beyond_ascii(c); }).size();
  line = without_margin(line.substr(std::min(bar + 1, line.size())));
  return starts_with_digits(line) ? line : std::string_view();
}

bool is_rule(std::string_view line) {
  return std::none_of(line.begin(), line.end(), is_alphanumeric) &&
         std::any_of(line.begin(), line.end(), [](char c) { return c != ' ' && is_padding(c); });
}

// psql's "(2 rows)", in any language.
bool counts_many_rows(std::string_view line) {
  if (!line.starts_with('(')) return false;
  const std::string_view count = leading(line.substr(1), is_digit);
  return !count.empty() && count != "1";
}

}  // namespace

HexReader::HexReader(Reader& text) : text_(text) {
  find_value();
}

// psql pads its header to the width of the value, which may be gigabytes.
std::string HexReader::read_line_start() {
  std::string line;
  std::size_t padding = 0;
  while (line.size() < line_sample_size) {
    const std::string_view text = text_.peek(2);
    if (text.empty()) break;
    if (is_line_end(text[0])) {
      text_.skip(text.starts_with("\r\n") ? 2 : 1);
      ++line_;
      return line + '\n';
    }
    if (padding >= kept_padding && is_padding(text[0])) {
      const std::size_t run = leading(text, is_padding).size();
      text_.skip(run);
      padding += run;
      saw_wide_padding_ = saw_wide_padding_ || padding > line_sample_size;
      continue;
    }
    padding = is_padding(text[0]) ? padding + 1 : 0;
    line += text[0];
    text_.skip(1);
  }
  return line;
}

// A short line of digits may be the value, or a column's name such as "b". What follows decides, so
// it is held until then.
void HexReader::find_value() {
  std::string held;
  std::uint64_t held_line = 0;
  bool held_is_underlined = false;
  bool saw_empty_value = false;
  std::uint64_t stray_digits_line = 0;
  const auto start_at = [&](std::string_view text, std::uint64_t line) {
    text_.unread(text);
    line_ = line;
    if (marked_ || stray_digits_line == 0) return;
    line_ = stray_digits_line;
    fail("hex digits stand among other text");
  };

  for (std::size_t count = 0; count < max_header_lines; ++count) {
    const std::uint64_t number = line_;
    const std::string line = read_line_start();
    if (line.empty()) break;
    if (const std::size_t digits = find_marked_digits(line); digits != npos) {
      marked_ = true;
      return start_at(line.substr(digits), number);
    }
    const std::string_view digits = find_bare_digits(line);
    const std::size_t width = leading(digits, is_alphanumeric).size();
    if (digits.empty()) {
      const std::string_view rest = without_margin(line);
      saw_empty_value = saw_empty_value || rest.starts_with("\\x") || rest.starts_with("\\\\x");
      if (has_digit_run(line)) stray_digits_line = number;
      if (held.empty()) continue;
      held += line;
      held_is_underlined = held_is_underlined || is_rule(line);
    } else if (!held.empty()) {
      const std::string_view name = leading(held, is_alphanumeric);
      const bool is_name = held_is_underlined || (is_letter(name[0]) && name.size() < width &&
                                                  name.size() < telling_digits);
      return is_name ? start_at(digits, number) : start_at(held + line, held_line);
    } else if (width > max_name_size) {
      return start_at(digits, number);
    } else {
      held = digits;
      held_line = number;
    }
  }

  if (!held.empty()) return start_at(held, held_line);
  state_ = State::ended;
  if (!saw_empty_value) fault_ = "there is no value in hex in this text";
}

std::size_t HexReader::fill(char* output, std::size_t capacity) {
  std::size_t count = 0;
  while (count < capacity && state_ != State::ended) {
    if (text_.peek().empty()) {
      state_ = State::ended;
      if (lone_digit_ != 0) fault_ = "the number of hex digits is odd";
    } else if (state_ == State::digits) {
      count += read_digits(output + count, capacity - count);
    } else if (state_ == State::other_columns) {
      pass_other_columns();
    } else {
      begin_line();
    }
  }
  return count;
}

std::size_t HexReader::read_digits(char* output, std::size_t capacity) {
  const std::string_view text = text_.peek();
  if (!is_hex_digit(text[0])) {
    read_non_digit(text[0]);
    return 0;
  }
  if (lone_digit_ != 0) {
    const char pair[] = {std::exchange(lone_digit_, 0), text[0]};
    text_.skip(1);
    return decode_hex_pairs({pair, 2}, output);
  }
  const std::size_t count = decode_hex_pairs(text.substr(0, 2 * capacity), output);
  if (count == 0) lone_digit_ = text[0];
  text_.skip(count == 0 ? 1 : 2 * count);
  return count;
}

void HexReader::read_non_digit(char c) {
  if (is_line_end(c)) {
    read_line_start();
    state_ = State::line_start;
  } else if (std::string_view("|,;\"'\t").find(c) != npos) {
    state_ = State::other_columns;
  } else if (c == ' ') {
    text_.skip(1);
  } else if (c == '.' || c == '+' || c == '\\' || is_beyond_ascii(c)) {
    // A mark that says that the value goes on in the next line.
    const std::string_view next = text_.peek(2).substr(1, 1);
    if (c == '\\' && next == "x") return fail(one_value_only);
    if (!next.empty() && is_alphanumeric(next[0])) return fail("a mark stands among the digits");
    state_ = State::other_columns;
  } else {
    fail(c > ' ' && c <= '~' ? std::string("'") + c + "' is not a hex digit"
                             : "a control character stands among the digits");
  }
}

void HexReader::pass_other_columns() {
  const std::uint64_t number = line_;
  const std::string rest = read_line_start();
  const bool is_cast = rest.starts_with("'::");
  const bool has_word = std::any_of(rest.begin(), rest.end(), is_alphanumeric);
  if (find_marked_digits(rest) != npos || has_digit_run(rest) ||
      (has_word && !marked_ && !is_cast)) {
    line_ = number;
    fail(one_value_only);
  } else if (rest.ends_with('\n')) {
    state_ = State::line_start;
  }
}

void HexReader::begin_line() {
  const std::string_view text = text_.peek(telling_digits);
  if (is_margin(text[0])) return text_.skip(leading(text, is_margin).size());

  const std::string_view word = leading(text.substr(0, telling_digits), is_alphanumeric);
  const bool has_digits =
      starts_with_digits(word) || std::any_of(word.begin(), word.end(), is_digit);
  if (has_digits && !in_footer_ && !text.starts_with("0x")) {
    state_ = State::digits;
    return;
  }

  const std::uint64_t number = line_;
  const std::string line = read_line_start();
  const bool is_another = find_marked_digits(line) != npos || counts_many_rows(line);
  if (is_another || has_digits || has_digit_run(line)) {
    line_ = number;
    return fail(is_another ? one_value_only : "hex digits follow text that is not hex");
  }
  in_footer_ = in_footer_ || line != "\n";
}

void HexReader::fail(const std::string& reason) {
  fault_ = "line " + std::to_string(line_) + ": " + reason;
  state_ = State::ended;
}

}  // namespace pglz::cli

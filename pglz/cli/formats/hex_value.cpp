// A cell that starts with \x is the value, whatever stands around it. Bare digits are the value
// only if there is no such cell, since numbers and names such as "b" look like them. So the first
// bytes are held back, until there are more of them than anything but the value could give.
#include "formats/hex_value.hpp"

#include <memory>
#include <span>

#include "failure.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t held_back_size = 4096;
// Expanded output has a line for each column, and a table has at most 1,600.
constexpr std::uint64_t max_lines_before_value = 2000;
// No word of a header or footer has this many hex digits in a row.
constexpr std::size_t telling_digits = 16;

constexpr const char* one_value_only = "there is more than one value; select one row and column";

bool has_digit_run(std::string_view text) {
  std::size_t run = 0;
  return std::ranges::any_of(text, [&](char c) {
    run = is_hex_digit(c) ? run + 1 : 0;
    return run == telling_digits;
  });
}

// Where the digits after \x, \\x or 0x start.
std::size_t find_marked_digits(std::string_view cell) {
  for (const char letter : {'x', 'X'}) {
    for (std::size_t x = cell.find(letter, 1); x != npos; x = cell.find(letter, x + 1)) {
      const bool is_last = x + 1 == cell.size();
      if (cell[x - 1] != '\\' && (cell[x - 1] != '0' || is_last)) continue;
      const std::size_t start = cell[x - 1] == '0' ? x - 1 : cell.find_last_not_of('\\', x - 1) + 1;
      const bool starts_word = start == 0 || !is_alphanumeric(cell[start - 1]);
      if (starts_word && (is_last || is_hex_digit(cell[x + 1]))) return x + 1;
    }
  }
  return npos;
}

std::string_view first_word(std::string_view text) {
  return leading(text.substr(0, 4 * telling_digits), is_alphanumeric);
}

// Damaged digits must count too, or their line would be dropped as a header or a footer.
bool starts_with_digits(std::string_view text) {
  const std::string_view word = first_word(text);
  const std::size_t digits = std::ranges::count_if(word, is_hex_digit);
  return !word.empty() && (digits == word.size() || is_digit(word[0]) ||
                           (digits >= telling_digits && digits * 4 >= word.size() * 3));
}

// psql's "(2 rows)", in any language.
bool counts_many_rows(std::string_view line) {
  const std::string_view count = leading(line.substr(1), is_digit);
  return line.starts_with('(') && !count.empty() && count != "1";
}

class HexValue {
 public:
  explicit HexValue(ByteStream& input) : text_(open_text(input)), table_(text_, {}) {}

  std::size_t fill(char* output, std::size_t room) {
    if (given_ == bytes_.size()) {
      bytes_.resize(given_ = 0);
      while (bytes_.size() < held_back_size && read_line()) {
      }
      settled_ = true;
    }
    if (bytes_.size() == 0 && !fault_.empty()) throw BadValue(fault_);
    const std::size_t count = bytes_.view().copy(output, room, given_);
    given_ += count;
    return count;
  }

 private:
  enum class Place { before, inside, after };

  bool read_line() {
    if (!fault_.empty() && (marked_ || settled_)) return false;
    line_ = table_.next();
    if (line_ == nullptr ||
        (bytes_.size() == 0 && !settled_ && line_->number > max_lines_before_value)) {
      if (fault_.empty() && place_ == Place::before)
        fault_ = "there is no value in hex in this text";
      if (fault_.empty() && lone_digit_ != 0) fault_ = "the number of hex digits is odd";
      return false;
    }
    cells_.clear();
    for (Cell cell : line_->cells) {
      unwrap(cell.text);
      if (!cell.text.empty()) cells_.push_back(cell.text);
    }
    const bool is_other_column =
        line_->is_continuation && (!ended_in_value_ || line_->cells[0].text.empty());
    ended_in_value_ = false;
    if (!take_marked_cell() && fault_.empty() && !is_other_column && !cells_.empty())
      take_bare_cells();
    return true;
  }

  bool take_marked_cell() {
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      const std::size_t digits = find_marked_digits(cells_[cell]);
      if (digits == npos) continue;
      if (marked_ || settled_) {
        fail(one_value_only);
        return true;
      }
      restart();
      marked_ = true;
      cells_[cell].remove_prefix(digits);
      take_digits(std::span(cells_).subspan(cell));
      return true;
    }
    return false;
  }

  void take_bare_cells() {
    std::span<std::string_view> cells = cells_;
    const std::string_view word = first_word(cells[0]);
    const bool is_named = cells.size() > 1 && !is_digit(cells[0][0]) &&
                          word.size() < telling_digits && !line_->is_continuation;
    if (cells[0].substr(word.size()).starts_with('=') && !has_digit_run(line_->text))
      return;  // a prompt
    // Expanded output may have short numbers before the value.
    if (is_named && has_digit_run(cells[1]) && !marked_ && !settled_ &&
        2 * bytes_.size() < telling_digits)
      restart();
    if (place_ == Place::inside && !is_named &&
        (starts_with_digits(word) || std::ranges::any_of(word, is_digit))) {
      // What looked like digits was the column's name, if it is underlined or shorter.
      const bool was_name = line_->follows_rule || (name_size_ != 0 && name_size_ < word.size());
      if (was_name && lines_ == 1 && !marked_ && !settled_) restart();
      return take_digits(cells);
    }
    if (place_ == Place::before) {
      // Expanded output puts the column's name first.
      if (is_named && starts_with_digits(cells[1])) return take_digits(cells.subspan(1));
      if (starts_with_digits(word)) return take_digits(cells);
      cells[0] = trimmed(cells[0].substr(std::min(cells[0].find(' '), cells[0].size())));
      if (leading(cells[0], is_hex_digit).size() >= telling_digits) return take_digits(cells);
      if (has_digit_run(line_->text)) fail("hex digits stand among other text");
      return;
    }
    place_ = Place::after;
    if (counts_many_rows(line_->text)) {
      fail(one_value_only);
    } else if (reports_failure(line_->text)) {
      fail("the query failed");
    } else if (!(marked_ && is_named) && (starts_with_digits(word) || has_digit_run(line_->text))) {
      fail("hex digits follow text that is not hex");
    }
  }

  /// The first cell holds the digits.
  void take_digits(std::span<const std::string_view> cells) {
    std::string_view text = cells[0];
    place_ = Place::inside;
    ended_in_value_ = cells.size() == 1;
    if (++lines_ == 1)
      name_size_ =
          text.size() < telling_digits && !text.empty() && !is_digit(text[0]) ? text.size() : 0;
    std::size_t size = bytes_.size();
    bytes_.resize(size + text.size() / 2 + 1);
    while (!text.empty() && fault_.empty()) {
      const std::size_t pairs = lone_digit_ == 0 ? decode_hex_pairs(text, bytes_.data() + size) : 0;
      size += pairs;
      if (pairs == 0) size += take_character(text[0], bytes_.data() + size);
      text.remove_prefix(pairs == 0 ? 1 : 2 * pairs);
    }
    bytes_.resize(size);
    for (const std::string_view other : cells.subspan(1)) {
      const bool is_word = std::ranges::any_of(other, is_alphanumeric) && other != "bytea";
      if (marked_ ? find_marked_digits(other) != npos : is_word) fail(one_value_only);
    }
  }

  /// Returns how many bytes it wrote.
  std::size_t take_character(char c, char* output) {
    if (is_hex_digit(c)) {
      const char pair[] = {lone_digit_, c};
      lone_digit_ = lone_digit_ == 0 ? c : '\0';
      return decode_hex_pairs({pair, 2}, output);
    }
    if (c == '\\') fail(one_value_only);
    if (!is_blank(c)) {
      fail(c > ' ' && c <= '~' ? std::string("'") + c + "' is not a hex digit"
                               : "a control character stands among the digits");
    }
    return 0;
  }

  void restart() {
    bytes_.resize(0);
    fault_.clear();
    place_ = Place::before;
    lone_digit_ = 0;
    lines_ = 0;
  }

  void fail(const std::string& reason) {
    if (fault_.empty()) fault_ = "line " + std::to_string(line_->number) + ": " + reason;
  }

  ByteStream text_;
  TableReader table_;
  const Line* line_ = nullptr;
  /// Those of the line that are not blank.
  std::vector<std::string_view> cells_;

  Place place_ = Place::before;
  bool marked_ = false;
  /// Bytes have been given out, so nothing else can be the value.
  bool settled_ = false;
  bool ended_in_value_ = false;
  /// How many lines gave digits, and the size of the first if it could be a name.
  std::uint64_t lines_ = 0;
  std::size_t name_size_ = 0;

  Buffer bytes_;
  std::size_t given_ = 0;
  /// The first digit of a pair that a space or a line end has parted, or 0.
  char lone_digit_ = 0;
  std::string fault_;
};

}  // namespace

ByteStream open_hex_value(ByteStream& input) {
  return ByteStream(std::bind_front(&HexValue::fill, std::make_shared<HexValue>(input)));
}

}  // namespace pglz::cli

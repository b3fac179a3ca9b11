// One value in hex, among whatever psql, COPY or a person has put around it.
#pragma once

#include <cstdint>
#include <string>

#include "io/reader.hpp"

namespace pglz::cli {

/// Gives the value's bytes. A fault in the text ends them early, so that they can be salvaged.
class HexReader : public Reader {
 public:
  /// Reads on to the first digit.
  explicit HexReader(Reader& text);

  /// Whether the text has padding as wide as psql puts above a long value.
  [[nodiscard]] bool saw_wide_padding() const { return saw_wide_padding_; }
  /// Why the bytes ended early, once they have. Otherwise empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  enum class State { digits, other_columns, line_start, ended };

  void find_value();
  std::string read_line_start();

  std::size_t fill(char* output, std::size_t capacity) override;
  std::size_t read_digits(char* output, std::size_t capacity);
  void read_non_digit(char c);
  void pass_other_columns();
  void begin_line();
  void fail(const std::string& reason);

  Reader& text_;
  State state_ = State::digits;
  std::uint64_t line_ = 1;
  bool saw_wide_padding_ = false;
  /// The value starts with \x, so other columns can be told from it.
  bool marked_ = false;
  bool in_footer_ = false;
  /// The first digit of a pair that a line end has parted, or 0.
  char lone_digit_ = 0;
  std::string fault_;
};

}  // namespace pglz::cli

// Text as editors and shells save it, and the hex digits in it.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "io/reader.hpp"

namespace pglz::cli {

/// How COPY's binary format starts. Its NUL is part of it.
inline constexpr std::string_view copy_signature{"PGCOPY\n\377\r\n\0", 11};

/// Whether an input that starts so has no control characters, in an encoding that TextInput knows.
bool is_text(std::string_view start);

bool has_byte_order_mark(std::string_view start);

/// If this is the start of a gzip file or the like, says so and how to unpack it. Otherwise empty.
std::string archive_advice(std::string_view start);

/// Gives `source` without its byte order mark, and UTF-16 as one byte for each unit. Only ASCII
/// keeps its meaning: the rest stays above 127.
class TextInput {
 public:
  explicit TextInput(Reader& source);
  [[nodiscard]] Reader& reader() { return narrowed_ ? *narrowed_ : source_; }

 private:
  Reader& source_;
  std::unique_ptr<Reader> narrowed_;
};

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || is_letter(c);
}

constexpr bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

/// Decodes pairs of hex digits up to the first that isn't one. Returns the bytes written.
std::size_t decode_hex_pairs(std::string_view text, char* output);

}  // namespace pglz::cli

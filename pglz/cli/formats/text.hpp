// Text as editors and shells save it, and the characters in it.
#pragma once

#include <algorithm>
#include <string_view>

#include "io/byte_stream.hpp"

namespace pglz::cli {

inline constexpr auto npos = std::string_view::npos;

/// Gives UTF-16 as UTF-8, and any other text as it is. Only ASCII carries data here, so nothing
/// needs to know more of an encoding.
ByteStream open_text(ByteStream& bytes);

/// Whether an input that starts so is text without control characters.
bool is_text(std::string_view start);

/// Decodes pairs of hex digits up to the first that isn't one. Returns the bytes written.
std::size_t decode_hex_pairs(std::string_view text, char* output);

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || (lower_case(c) >= 'a' && lower_case(c) <= 'z');
}

constexpr bool is_hex_digit(char c) {
  return is_digit(c) || (lower_case(c) >= 'a' && lower_case(c) <= 'f');
}

/// Bytes beyond ASCII stand for the likes of a byte order mark or a no-break space.
constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || static_cast<unsigned char>(c) > 127;
}

template <class Predicate>
std::string_view leading(std::string_view text, Predicate matches) {
  return text.substr(0, std::find_if_not(text.begin(), text.end(), matches) - text.begin());
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text.substr(leading(text, is_blank).size());
}

}  // namespace pglz::cli

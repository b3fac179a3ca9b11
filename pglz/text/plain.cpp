// The routines byte by byte. The vector ones must give the same results, and call these for texts
// that are shorter than a vector.
#include <algorithm>

#include "text/characters.hpp"
#include "text/routines.hpp"

namespace pglz::text {
namespace plain {
namespace {

std::size_t ascii_size(ConstBytes text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] != 0 && text[at] <= last_ascii) ++at;
  return at;
}

/// 0 if no character starts with this byte.
std::size_t announced_size(std::uint8_t first) {
  if (first == 0 || continues(first) || first >= first_of_none) return 0;
  return first >= first_of_4 ? 4 : first >= first_of_3 ? 3 : first >= first_of_2 ? 2 : 1;
}

std::size_t skip_utf8(ConstBytes text, std::size_t& count) {
  std::size_t at = 0;
  std::size_t passed = 0;
  for (; passed < count && at < text.size(); ++passed) {
    const std::size_t size = announced_size(text[at]);
    if (size == 0 || size > text.size() - at) break;
    if (!std::ranges::all_of(text.subspan(at + 1, size - 1), continues)) break;
    at += size;
  }
  count = passed;
  return at;
}

std::size_t find(ConstBytes text, ConstBytes word, bool fold_ascii) {
  const auto matches = [&](std::uint8_t wanted, std::uint8_t byte) {
    return (byte | case_bit(wanted, fold_ascii)) == wanted;
  };
  for (std::size_t at = 0; at + word.size() <= text.size(); ++at) {
    if (std::equal(word.begin(), word.end(), text.data() + at, matches)) return at;
  }
  return not_found;
}

std::size_t find_any(ConstBytes text, FourBytes bytes) {
  const auto found = std::ranges::find_first_of(text, bytes);
  return found != text.end() ? static_cast<std::size_t>(found - text.begin()) : not_found;
}

std::uint8_t* hex(ConstBytes bytes, std::uint8_t* out) {
  for (const std::uint8_t byte : bytes) {
    *out++ = hex_digits[byte / hex_digits.size()];
    *out++ = hex_digits[byte % hex_digits.size()];
  }
  return out;
}

std::uint8_t letter_for(std::uint8_t byte, const NibbleTable& letters) {
  return byte < letters.size() ? letters[byte] : 0;
}

std::uint8_t* escape_json(ConstBytes text, std::uint8_t* out) {
  for (const std::uint8_t byte : text) {
    const std::uint8_t letter = letter_for(byte, json_letters);
    if (byte < ' ' || byte == '"' || byte == '\\') *out++ = '\\';
    if (byte < ' ' && letter == 0) {
      out = hex({&byte, 1}, std::copy_n("u00", 3, out));
    } else {
      *out++ = letter != 0 ? letter : byte;
    }
  }
  return out;
}

std::uint8_t* escape_copy(ConstBytes text, std::uint8_t* out, std::uint8_t delimiter) {
  for (const std::uint8_t byte : text) {
    const std::uint8_t letter = letter_for(byte, copy_letters);
    if (letter != 0 || byte == '\\' || byte == delimiter) *out++ = '\\';
    *out++ = letter != 0 ? letter : byte;
  }
  return out;
}

std::uint8_t* escape_csv(ConstBytes text, std::uint8_t* out, std::uint8_t quote,
                         std::uint8_t escape) {
  for (const std::uint8_t byte : text) {
    if (byte == quote || byte == escape) *out++ = escape;
    *out++ = byte;
  }
  return out;
}

}  // namespace
}  // namespace plain

constinit const JsonTest json_test = [] {
  // Swapping the quote with the space puts it right after the control characters. Flipping the top
  // bit too makes a signed comparison do for an unsigned one.
  constexpr std::uint8_t top_bit = 0x80;
  JsonTest test{};
  std::ranges::fill(test.flipped, ('"' ^ ' ') | top_bit);
  std::ranges::fill(test.bound, (' ' + 1) | top_bit);
  std::ranges::fill(test.backslash, '\\');
  return test;
}();

constinit const Routines plain_routines = {
    plain::ascii_size,  plain::skip_utf8,   plain::find,       plain::find_any,
    plain::escape_json, plain::escape_copy, plain::escape_csv, plain::hex};

}  // namespace pglz::text

#include "formats/text.hpp"

#include <iconv.h>

#include <array>
#include <memory>

#include "failure.hpp"

namespace pglz::cli {
namespace {

// UTF-16 starts with a byte order mark or with ASCII, in which every other byte is 0.
const char* utf16_name(std::string_view start) {
  if (start.size() < 4) return nullptr;
  if (start.starts_with("\xff\xfe") || (start[1] == 0 && start[3] == 0)) return "UTF-16LE";
  if (start.starts_with("\xfe\xff") || (start[0] == 0 && start[2] == 0)) return "UTF-16BE";
  return nullptr;
}

constexpr unsigned not_a_digit = 0xff;

constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t byte = 0; byte < values.size(); ++byte) {
    values[byte] = std::string_view("0123456789abcdef").find(lower_case(static_cast<char>(byte))) &
                   not_a_digit;
  }
  return values;
}();

}  // namespace

ByteStream open_text(ByteStream& bytes) {
  const char* const encoding = utf16_name(bytes.peek(4));
  if (encoding == nullptr) {
    return ByteStream(
        [&bytes](char* output, std::size_t room) { return bytes.take(room).copy(output, room); });
  }
  iconv_t opened = ::iconv_open("UTF-8", encoding);
  if (opened == reinterpret_cast<iconv_t>(-1)) throw BadValue(with_reason(encoding));
  return ByteStream([&bytes, converter = std::shared_ptr<void>(opened, ::iconv_close)](
                        char* output, std::size_t room) {
    const std::string_view units = bytes.peek(4);
    char* input = const_cast<char*>(units.data());
    std::size_t left = units.size();
    char* end = output;
    ::iconv(static_cast<iconv_t>(converter.get()), &input, &left, &end, &room);
    bytes.skip(units.size() - left);
    if (end == output && left >= 2) {
      // Half a pair becomes a character that no reader accepts.
      bytes.skip(2);
      *end++ = '\x7f';
    }
    return static_cast<std::size_t>(end - output);
  });
}

bool is_text(std::string_view start) {
  ByteStream bytes(start);
  const Buffer text = open_text(bytes).take_all();
  return text.size() != 0 && std::ranges::all_of(text.view(), [](unsigned char c) {
           return (c >= ' ' && c != 0x7f) || c == '\t' || c == '\n' || c == '\r';
         });
}

std::size_t decode_hex_pairs(std::string_view text, char* output) {
  std::size_t count = 0;
  for (; count < text.size() / 2; ++count) {
    const unsigned high = digit_values[static_cast<unsigned char>(text[2 * count])];
    const unsigned low = digit_values[static_cast<unsigned char>(text[2 * count + 1])];
    if ((high | low) == not_a_digit) break;
    output[count] = static_cast<char>(high << 4 | low);
  }
  return count;
}

}  // namespace pglz::cli

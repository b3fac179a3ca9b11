#include "input/text.hpp"

#include <algorithm>
#include <array>

namespace pglz::cli {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::size_t mark_size = 0;
  bool utf16 = false;
  /// Which byte of a UTF-16 unit holds an ASCII character.
  std::size_t low_byte = 0;
};

// Enough to tell UTF-16 that has no mark, where every other byte is zero, from a datum's header.
constexpr std::size_t encoding_sample_size = 64;

Encoding detect_encoding(std::string_view start) {
  if (start.starts_with("\xef\xbb\xbf")) return {3};
  if (start.starts_with("\xff\xfe")) return {2, true, 0};
  if (start.starts_with("\xfe\xff")) return {2, true, 1};
  const std::size_t units = std::min(start.size(), encoding_sample_size) / 2;
  for (const std::size_t low : {0, 1}) {
    std::size_t ascii = 0;
    for (std::size_t i = 0; i < units; ++i) {
      ascii += start[2 * i + low] != 0 && start[2 * i + 1 - low] == 0 ? 1 : 0;
    }
    if (units >= 2 && ascii * 4 >= units * 3) return {0, true, low};
  }
  return {};
}

class Utf16Reader : public Reader {
 public:
  Utf16Reader(Reader& source, std::size_t low_byte) : source_(source), low_byte_(low_byte) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override {
    const std::string_view units = source_.peek(2);
    const std::size_t count = std::min(units.size() / 2, capacity);
    for (std::size_t i = 0; i < count; ++i) {
      output[i] = units[2 * i + 1 - low_byte_] == 0 ? units[2 * i + low_byte_] : '\x80';
    }
    source_.skip(2 * count);
    return count;
  }

  Reader& source_;
  std::size_t low_byte_;
};

constexpr unsigned not_a_digit = 0xff;

constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(not_a_digit);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

}  // namespace

bool is_text(std::string_view start) {
  MemoryReader bytes(start);
  TextInput input(bytes);
  const std::string_view text = input.reader().peek(start.size());
  return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char c) {
    return (c >= ' ' && c != 0x7f) || c == '\t' || c == '\n' || c == '\r';
  });
}

bool has_byte_order_mark(std::string_view start) {
  return detect_encoding(start).mark_size != 0;
}

std::string archive_advice(std::string_view start) {
  static constexpr std::pair<std::string_view, const char*> tools[] = {{"\x1f\x8b\x08", "gzip"},
                                                                       {"\x28\xb5\x2f\xfd", "zstd"},
                                                                       {"\xfd\x37zXZ\0"sv, "xz"},
                                                                       {"\x04\x22\x4d\x18", "lz4"},
                                                                       {"BZh9", "bzip2"}};
  for (const auto& [magic, tool] : tools) {
    if (start.starts_with(magic)) {
      return std::string("it looks like a file of ") + tool + ": pipe it through `" + tool +
             " -dc`";
    }
  }
  return {};
}

TextInput::TextInput(Reader& source) : source_(source) {
  const Encoding encoding = detect_encoding(source.peek(encoding_sample_size));
  source.skip(encoding.mark_size);
  if (encoding.utf16) narrowed_ = std::make_unique<Utf16Reader>(source, encoding.low_byte);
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

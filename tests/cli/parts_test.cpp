// What can't be seen from outside the command.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "cli/trickle.hpp"
#include "formats/hex_value.hpp"
#include "io/output_buffer.hpp"

namespace pglz::cli {
namespace {

struct RecordingSink {
  void write(std::string_view piece) {
    bytes += piece;
    sizes.push_back(piece.size());
    last_address = piece.data();
  }

  std::string bytes;
  std::vector<std::size_t> sizes;
  const void* last_address = nullptr;
};

std::string pattern(std::size_t size) {
  std::string bytes(size, 0);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

TEST_CASE("small pieces gather into full writes") {
  RecordingSink sink;
  OutputBuffer buffer(sink);
  const std::string bytes = pattern(2 * output_buffer_size + 5);
  for (std::size_t at = 0; at < bytes.size(); at += 100) {
    buffer.write(std::string_view(bytes).substr(at, 100));
  }
  buffer.flush();
  buffer.flush();
  CHECK(sink.bytes == bytes);
  CHECK(sink.sizes == std::vector<std::size_t>{output_buffer_size, output_buffer_size, 5});
}

TEST_CASE("a large piece tops the buffer up, and the rest goes out uncopied") {
  RecordingSink sink;
  OutputBuffer buffer(sink);
  const std::string large = pattern(3 * output_buffer_size);
  buffer.write("abc");
  buffer.write(large);
  CHECK(sink.bytes == "abc" + large);
  CHECK(sink.sizes == std::vector<std::size_t>{output_buffer_size, 2 * output_buffer_size + 3});
  CHECK(sink.last_address == static_cast<const void*>(large.data() + output_buffer_size - 3));

  buffer.write(large);
  CHECK(sink.sizes.back() == large.size());
  CHECK(sink.last_address == static_cast<const void*>(large.data()));
}

TEST_CASE("hex reads the same however it is cut into pieces") {
  const std::string table =
      "  t_data  \r\n----------\r\n \\x01020.\r\n.3a0B0c.\r\n.ff\r\n(1 row)\r\n\r\nCOPY 1\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : table) utf16 += {c, '\0'};

  for (const std::string& spelt : {table, utf16}) {
    for (std::size_t step = 1; step <= spelt.size(); ++step) {
      CAPTURE(step);
      ByteStream pipe = trickle(spelt, step);
      ByteStream hex = open_hex_value(pipe);
      CHECK(std::string(hex.take_all().view()) == "\x01\x02\x03\xa0\xb0\xcf");
      CHECK(hex.fault() == "the number of hex digits is odd");
    }
  }
}

}  // namespace
}  // namespace pglz::cli

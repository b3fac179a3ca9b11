#include "cases/slow_inputs.hpp"

namespace pglz::bench {
namespace {

template <class Append>
Buffer generate(std::size_t size, const Append& append_record) {
  Buffer bytes;
  for (std::uint64_t record = 0; bytes.size() < size; ++record) append_record(bytes, record);
  bytes.resize(size);
  return bytes;
}

void append_number(Buffer& bytes, std::uint64_t number, int size) {
  for (int i = 0; i < size; ++i, number >>= 8U) bytes.push_back(static_cast<std::uint8_t>(number));
}

/// Made-up words, of which a few are common and most are rare.
Buffer text(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) {
    constexpr std::string_view letters = "etaoinshrdlucmwf";
    const std::uint64_t word = scramble(n) % (std::uint64_t{4} << scramble(~n) % 12);
    std::uint64_t spelling = scramble(word);
    for (std::uint64_t left = 2 + word % 7; left > 0; --left, spelling /= letters.size()) {
      bytes.push_back(letters[spelling % letters.size()]);
    }
    bytes.push_back(' ');
  });
}

Buffer counter(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) { append_number(bytes, n, 8); });
}

Buffer sparse_records(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) {
    append_number(bytes, scramble(n), 2);
    append_number(bytes, 0, 7);
  });
}

/// PostgreSQL hashes four bytes as b0 << 6 ^ b1 << 4 ^ b2 << 2 ^ b3. These words hash to 0, as
/// zeros do, so their search walks all the zeros in the window and finds nothing.
Buffer colliding_words(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) {
    constexpr std::size_t zero_run = 16;
    const std::uint64_t random = scramble(n);
    const std::uint64_t b0 = random & 0x1fU;
    const std::uint64_t b1 = b0 << 2U ^ (random >> 8U & 0x1fU);
    const std::uint64_t b2 = (b0 << 4U ^ b1 << 2U) ^ (random >> 16U & 0x1fU);
    const std::uint64_t b3 = b0 << 6U ^ b1 << 4U ^ b2 << 2U;
    append_number(bytes, b0 | b1 << 8U | b2 << 16U | b3 << 24U, 4);
    bytes.resize(bytes.size() + zero_run);
  });
}

Buffer zeros(std::size_t size) {
  return Buffer(size);
}

Buffer runs(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) {
    constexpr std::size_t longest_run = 600;
    bytes.insert(bytes.end(), 1 + scramble(n) % longest_run, scramble(~n) % 4);
  });
}

Buffer two_symbols(std::size_t size) {
  return generate(size, [](Buffer& bytes, std::uint64_t n) { bytes.push_back(scramble(n) % 2); });
}

Buffer random_bytes(std::size_t size) {
  return generate(size,
                  [](Buffer& bytes, std::uint64_t n) { append_number(bytes, scramble(n), 8); });
}

}  // namespace

std::vector<InputKind> input_kinds() {
  return {{"text", text},
          {"counter", counter},
          {"sparse-records", sparse_records},
          {"colliding-words", colliding_words},
          {"zeros", zeros},
          {"runs", runs},
          {"two-symbols", two_symbols},
          {"random", random_bytes}};
}

}  // namespace pglz::bench

// Runs the routines on text between guard pages.
#pragma once

#include <array>
#include <string>

#include "pglz/libpglz_text.h"
#include "support/buffers.hpp"

namespace pglz::test {

struct TextArguments {
  std::string word;
  bool fold_ascii = false;
  std::size_t count = SIZE_MAX;
  /// Those to find. The first is also COPY's delimiter, and the next two CSV's quote and escape.
  std::array<std::uint8_t, 4> bytes = {'\t', '"', '"', ','};
};

struct TextAnswers {
  std::size_t ascii_size = 0;
  std::size_t utf8_size = 0;
  std::size_t utf8_count = 0;
  std::size_t found = 0;
  std::size_t found_any = 0;
  std::string json;
  std::string copy;
  std::string csv;
  std::string hex;

  friend bool operator==(const TextAnswers&, const TextAnswers&) = default;
};

/// What the selected kernel answers.
inline TextAnswers text_answers(ConstBytes original, const TextArguments& arguments = {},
                                Edge edge = Edge::end) {
  static GuardedMemory text_memory;
  static GuardedMemory word_memory;
  static GuardedMemory output_memory;
  const void* const text = text_memory.place(original, edge).data();
  const std::size_t size = original.size();
  const ConstBytes word = word_memory.place(arguments.word, edge);
  const auto written = [&](std::size_t growth, auto routine, auto... marks) {
    const MutableBytes room = output_memory.place(growth * size + LIBPGLZ_TEXT_PADDING, edge);
    const std::size_t used = routine(text, size, room.data(), static_cast<char>(marks)...);
    return std::string(room.data(), room.data() + used);
  };
  std::size_t count = arguments.count;
  return {libpglz_text_ascii_size(text, size),
          libpglz_text_skip_utf8(text, size, &count),
          count,
          libpglz_text_find(text, size, word.data(), word.size(), arguments.fold_ascii),
          libpglz_text_find_any(text, size, arguments.bytes.data()),
          written(6, libpglz_text_escape_json),
          written(2, libpglz_text_escape_copy, arguments.bytes[0]),
          written(2, libpglz_text_escape_csv, arguments.bytes[1], arguments.bytes[2]),
          written(2, libpglz_text_hex)};
}

}  // namespace pglz::test

// The one reader of COPY's binary format: a header, rows of counted fields, and a count of -1.
#pragma once

#include <optional>

#include "failure.hpp"
#include "io/byte_stream.hpp"

namespace pglz::cli {

/// Its NUL is part of it.
inline constexpr std::string_view copy_signature{"PGCOPY\n\377\r\n\0", 11};

/// Rows have no separator, so nothing can be found again after a fault. Each throws BadValue.
class BinaryCopy {
 public:
  explicit BinaryCopy(ByteStream& input) : input_(input) {}

  /// The number of fields in the next row, or none at the end. It reads on through joined dumps.
  std::optional<std::size_t> next_row() {
    while (among_rows_ || read_header()) {
      const std::uint64_t count = take_number(sizeof(std::uint16_t));
      among_rows_ = count != UINT16_MAX;
      if (among_rows_) return count;
    }
    return {};
  }

  /// The size of the next field, or none for NULL. The field's bytes follow in the input.
  std::optional<std::uint64_t> next_field() {
    const std::uint64_t size = take_number();
    return size == UINT32_MAX ? std::nullopt : std::optional(size);
  }

  std::string_view take(std::size_t size) {
    if (input_.peek(size).size() < size) throw BadValue("the dump is cut short");
    return input_.take(size);
  }

  std::uint64_t take_number(std::size_t size = sizeof(std::uint32_t)) {
    std::uint64_t number = 0;
    for (const unsigned char byte : take(size)) number = number << 8 | byte;
    return number;
  }

 private:
  bool read_header() {
    // Unless it is told to be quiet, psql prints "COPY 12" after each dump.
    if (input_.take_prefix("COPY ")) {
      while (input_.peek().substr(0, 1).find_first_of("0123456789\r\n") == 0) input_.skip(1);
    }
    if (input_.peek().empty()) return false;
    if (!input_.take_prefix(copy_signature)) throw BadValue("more follows the end mark");
    // The upper half of the flags is for changes that a reader must understand.
    if (take_number() >> 16 != 0)
      throw BadValue("this dump has OIDs, or flags of an unknown version");
    for (std::uint64_t extension = take_number(); extension != 0; --extension) take(1);
    return true;
  }

  ByteStream& input_;
  bool among_rows_ = false;
};

}  // namespace pglz::cli

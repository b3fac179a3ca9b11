// COPY's binary format: a header, then rows of counted fields, then a count of -1.
#include <optional>

#include "export/dump.hpp"
#include "failure.hpp"
#include "input/text.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t count_size = 2;
constexpr std::size_t word_size = 4;
constexpr std::uint64_t end_of_rows = 0xffff;
constexpr std::uint64_t null_length = 0xffffffff;
constexpr std::uint64_t columns = 3;

// Binary rows have no separator, so nothing after such a fault can be found again.
struct LostTrack {
  std::string reason;
};

class BinaryDump {
 public:
  BinaryDump(Reader& dump, RowSink& sink) : dump_(dump), sink_(sink) {}

  void read() {
    try {
      // Dumps may have been joined.
      while (dump_.peek(copy_signature.size()).starts_with(copy_signature)) {
        read_header();
        while (read_row()) {
        }
      }
      // What psql prints after the data, unless it is told to be quiet.
      if (!dump_.peek().empty() && !dump_.peek(word_size).starts_with("COPY")) {
        throw LostTrack{"more follows the end mark"};
      }
    } catch (const LostTrack& fault) {
      if (row_) sink_.add(*row_);
      sink_.complain("byte " + std::to_string(position_) + ": " + fault.reason, true);
    }
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view bytes = dump_.peek(size).substr(0, size);
    if (bytes.size() < size) throw LostTrack{"the dump is cut short"};
    dump_.skip(size);
    position_ += size;
    return bytes;
  }

  std::string_view take_counted(std::uint64_t length) {
    if (length > max_chunk_size) throw LostTrack{"a field claims " + count_of(length, "byte")};
    return take(length);
  }

  std::optional<std::string_view> take_field() {
    const std::uint64_t length = big_endian(take(word_size));
    if (length == null_length) return {};
    return take_counted(length);
  }

  std::optional<std::uint64_t> take_number() {
    const auto field = take_field();
    if (!field) return {};
    if (field->size() != word_size && field->size() != 2 * word_size) {
      throw LostTrack{"the columns are not chunk_id, chunk_seq and chunk_data, in that order"};
    }
    return big_endian(*field);
  }

  void read_header() {
    take(copy_signature.size());
    // The upper half of the flags is for changes that a reader must understand.
    if (big_endian(take(word_size)) >> 16 != 0) {
      throw BadValue("this binary dump has OIDs, or flags of an unknown version");
    }
    take_counted(big_endian(take(word_size)));
  }

  bool read_row() {
    const std::uint64_t start = position_;
    const std::uint64_t count = big_endian(take(count_size));
    if (count == end_of_rows) return false;
    if (count != columns) {
      throw LostTrack{"a row has " + count_of(count, "column") + ", and a TOAST table has 3"};
    }
    const auto id = take_number();
    if (id) row_ = Row{*id};
    const std::uint64_t number = take_number().value_or(Row::no_number);
    const bool numbered = number <= INT32_MAX;
    if (row_ && numbered) row_->number = number;
    const auto data = take_field();

    if (row_ && numbered && data) {
      row_->state = Row::State::whole;
      row_->data = *data;
    } else {
      sink_.complain("byte " + std::to_string(start) + ": the row has a NULL or a negative number",
                     !row_);
    }
    if (row_) sink_.add(*row_);
    row_.reset();
    return true;
  }

  Reader& dump_;
  RowSink& sink_;
  std::uint64_t position_ = 0;
  /// What is known of the row that is being read.
  std::optional<Row> row_;
};

}  // namespace

void read_binary_dump(Reader& dump, RowSink& sink) {
  if (!dump.peek(copy_signature.size()).starts_with(copy_signature)) {
    throw BadValue(
        "the signature of COPY's binary format is missing or altered; a binary dump must not pass "
        "through anything that converts text");
  }
  BinaryDump(dump, sink).read();
}

}  // namespace pglz::cli

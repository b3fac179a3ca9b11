#include "formats/value_input.hpp"

#include <algorithm>
#include <filesystem>

#include "failure.hpp"
#include "formats/copy_binary.hpp"
#include "formats/hex_value.hpp"

namespace pglz::cli {
namespace {

constexpr std::size_t kept_start_size = 1024;
// More than this of a pipe or of hex is put aside in a temporary file.
constexpr std::size_t max_in_memory = std::size_t{32} << 20;

constexpr const char* not_one_field =
    "this output of COPY is not one row of one column: for a TOAST table, use `pglz export`";

}  // namespace

ValueInput::ValueInput(const File& file, const Options& options, Progress& progress, Access access)
    : options_(options), file_bytes_(progress.follow(file)), size_(file.size()) {
  const bool detect = options.input_format == InputFormat::detect;
  is_hex_ = (detect ? recognise_format(file_bytes_, size_, options) : options.input_format) ==
            InputFormat::hex;
  if (is_hex_) {
    bytes_ = &unwrapped_.emplace(open_hex_value(file_bytes_));
    size_.reset();
  } else if (detect && file_bytes_.starts_with(copy_signature)) {
    unwrap_copy_field(file);
  }
  if (size_) {
    read_at_ = [&](std::uint64_t offset, MutableBytes buffer) {
      file.read_at(origin_ + offset, buffer);
      progress.advance(buffer.size());
    };
  }

  const Sample sample = take_sample(*bytes_, size_);
  start_ = sample.start.substr(0, kept_start_size);
  reading_ = read_header(sample, options);
  // Only the size can break a tie, and the library must be told that of what is no datum.
  if (!size_ &&
      (sample.size || !bytes_->fault().empty() || access == Access::random ||
       (reading_.is_tied && reading_.status == Status::ok) || options.framing != Framing::datum)) {
    put_aside();
    if (bytes_->fault().empty()) reading_ = read_header({start_, size_}, options);
  }

  if (is_hex_ && !bytes_->fault().empty() && start_.size() < toast::compressed_header_size) {
    throw BadValue(bytes_->fault() +
                   "; text must be a bytea as bytea_output = hex prints it, or else give "
                   "--input-format binary");
  }
  if (reading_.status == Status::ok) return;
  if (!bytes_->fault().empty()) throw BadValue(bytes_->fault());
  if (toast::is_newer_pointer(start_, byte_order())) throw BadValue(newer_pointer);
  throw BadValue(start_.empty() ? "the input is empty" : describe(reading_.status) + advice(), 0);
}

// COPY's binary format is the one way to have psql write a bytea as it is.
void ValueInput::unwrap_copy_field(const File& file) {
  BinaryCopy copy(file_bytes_);
  const std::optional<std::uint64_t> size = copy.next_row() == 1 ? copy.next_field() : std::nullopt;
  if (!size) throw BadValue(not_one_field);
  origin_ = file_bytes_.position();
  constexpr std::size_t end_mark_size = 2;
  size_ = file.size() == origin_ + *size + end_mark_size ? size : std::nullopt;
  bytes_ = &unwrapped_.emplace(
      [this, copy, end = origin_ + *size](char* output, std::size_t room) mutable {
        const std::uint64_t left = end - file_bytes_.position();
        const std::size_t count =
            file_bytes_.take(std::min<std::uint64_t>(room, left)).copy(output, room);
        if (count == 0 && copy.next_row()) throw BadValue(not_one_field);
        return count;
      });
}

void ValueInput::put_aside() {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(ignored) / "";
  Spool& spool = spool_.emplace(Folder{folder}, max_in_memory);
  const bool is_bounded = options_.framing != Framing::raw;
  while (!bytes_->peek().empty()) {
    const std::string_view piece = bytes_->take();
    if (is_bounded && spool.size() > toast::max_value_size + toast::plain_header_size) {
      throw BadValue("the input is larger than the 1 GB that a value can have" + advice());
    }
    spool.append(piece);
  }
  size_ = spool.size();
  read_at_ = spool.reader();
}

std::size_t ValueInput::read(std::uint64_t offset, MutableBytes buffer) {
  if (read_at_) {
    const std::size_t count = std::min<std::uint64_t>(
        buffer.size(), size_.value_or(0) - std::min(offset, size_.value_or(0)));
    if (count != 0) read_at_(offset, buffer.first(count));
    return count;
  }
  // The header is read more than once.
  if (offset + buffer.size() <= start_.size()) {
    return start_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size(), offset);
  }
  while (bytes_->position() < offset && !bytes_->take(offset - bytes_->position()).empty()) {
  }
  std::size_t count = 0;
  while (count < buffer.size() && !bytes_->peek().empty()) {
    const std::string_view piece = bytes_->take(buffer.size() - count);
    count += piece.copy(reinterpret_cast<char*>(&buffer[count]), piece.size());
  }
  return count;
}

void ValueInput::check_end() const {
  if (!size_) return;
  if (!bytes_->fault().empty()) throw BadValue(bytes_->fault(), size_);
  if (options_.framing != Framing::datum || *size_ == header().datum_size) return;
  throw BadValue("the header says that the datum has " + count_of(header().datum_size, "byte") +
                     ", but the input " +
                     (*size_ < header().datum_size ? "ends after " : "goes on to ") +
                     count_of(*size_, "byte") + advice(),
                 std::min<std::uint64_t>(*size_, header().datum_size));
}

void ValueInput::finish() {
  if (!size_) {
    while (!bytes_->take().empty()) {
    }
    size_ = bytes_->position();
  }
  check_end();
}

bool ValueInput::is_datum() const {
  const Reading datum = read_header({start_, size_}, {});
  return datum.status == Status::ok && datum.header.datum_size == size_;
}

std::string ValueInput::advice() const {
  if (options_.framing != Framing::datum) return {};
  if (is_datum()) {
    return std::string("; it fits the other byte order: give --byte-order ") +
           byte_order_name(read_header({start_, size_}, {}).byte_order);
  }
  // A stream that starts well behind its header is a datum, if a damaged one.
  return reading_.support > 1 ? "" : "; " + framing_advice(start_);
}

}  // namespace pglz::cli

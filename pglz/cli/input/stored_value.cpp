#include "input/stored_value.hpp"

#include <algorithm>

namespace pglz::cli {
namespace {

using toast::Form;

constexpr std::size_t kept_start_size = 1024;

// From a pipe, only the end can show which way round a plain header is. The payload is the same.
bool either_may_be_plain(const Readings& readings) {
  const auto is_plain = [](const Reading& reading) {
    return reading.status == Status::ok && reading.header.form == Form::plain;
  };
  return readings.other && is_plain(readings.best) && is_plain(*readings.other);
}

}  // namespace

StoredValue::StoredValue(const File& file, const Options& options, Progress& progress)
    : file_(file), framing_(options.framing), file_reader_(file, &progress), size_(file.size()) {
  InputFormat format = options.input_format;
  if (format == InputFormat::detect) format = recognise_format(file_reader_, size_, options);
  if (format == InputFormat::hex) {
    bytes_ = &hex_.emplace(text_.emplace(file_reader_).reader());
    size_.reset();
  } else if (options.input_format == InputFormat::detect) {
    unwrap_copy_field();
  }

  Sample sample = take_sample(*bytes_, size_);
  if (hex_ && !hex_->fault().empty()) {
    if (sample.start.size() < toast::compressed_header_size) {
      throw BadValue(hex_->fault() +
                     "; text must be a bytea as bytea_output = hex prints it, or else give "
                     "--input-format binary");
    }
    sample.size.reset();
  }
  size_ = sample.size;
  sample.start = sample.start.substr(0, size_.value_or(sample.start.size()));
  start_ = sample.start.substr(0, kept_start_size);

  readings_ = read_header(sample, options);
  if (const Status status = readings_.best.status; status != Status::ok) {
    if (hex_ && !hex_->fault().empty()) throw BadValue(hex_->fault());
    throw with_advice(start_.empty() ? "the input is empty" : describe(status), 0);
  }
  limit_ = size_.value_or(UINT64_MAX);
  if (framing_ == Framing::datum) {
    std::uint64_t claimed = header().datum_size;
    if (!size_ && readings_.other && either_may_be_plain(readings_)) {
      claimed = std::max<std::uint64_t>(claimed, readings_.other->header.datum_size);
    }
    limit_ = std::min(limit_, claimed);
  }
  skip(header().header_size);
}

// COPY's binary format is the one way to have psql write a bytea as it is.
void StoredValue::unwrap_copy_field() {
  // The signature, 8 bytes of no flags and no extension, and a row of one field.
  const std::string lead = std::string(copy_signature) + std::string(9, '\0') + '\1';
  constexpr std::size_t length_size = 4;
  constexpr std::size_t trailer_size = 2;
  const std::string_view start = file_reader_.peek(lead.size() + length_size);
  if (!start.starts_with(lead) || start.size() < lead.size() + length_size) return;

  const std::uint64_t length = big_endian(start.substr(lead.size(), length_size));
  const std::uint64_t whole = lead.size() + length_size + length + trailer_size;
  if (take_sample(file_reader_, size_).size.value_or(whole) != whole) return;
  origin_ = lead.size() + length_size;
  size_ = length;
  file_reader_.skip(origin_);
}

void StoredValue::require_readable() const {
  if (header().form == Form::external) {
    check_size();
    const std::string value = std::to_string(header().value_id);
    throw BadValue("this is only a pointer: the value's " + count_of(header().raw_size, "byte") +
                   " lie in the TOAST table with OID " + std::to_string(header().table_id) +
                   ", under chunk_id " + value + ". `SELECT " + std::to_string(header().table_id) +
                   "::regclass` names it. Give `pglz export` the output of `COPY (SELECT * FROM "
                   "that_table WHERE chunk_id = " +
                   value + ") TO STDOUT`");
  }
  if (!toast::supports(header().method)) {
    throw BadValue("the value is compressed with lz4, and this pglz was built without it");
  }
}

void StoredValue::check_size() const {
  if (!size_ || framing_ != Framing::datum || *size_ == header().datum_size) return;
  throw with_advice("the header says that the datum has " + count_of(header().datum_size, "byte") +
                        ", but the input " +
                        (*size_ < header().datum_size ? "ends after " : "goes on to ") +
                        count_of(*size_, "byte"),
                    std::min<std::uint64_t>(*size_, header().datum_size));
}

std::string_view StoredValue::peek() {
  if (position_ >= limit_) return {};
  const std::string_view piece = bytes_->peek();
  return piece.substr(0, std::min<std::uint64_t>(piece.size(), limit_ - position_));
}

void StoredValue::skip(std::size_t count) {
  bytes_->skip(count);
  position_ += count;
}

void StoredValue::finish() {
  if (!is_seekable()) {
    for (auto piece = bytes_->peek(); !piece.empty(); piece = bytes_->peek()) skip(piece.size());
    if (hex_ && !hex_->fault().empty()) throw BadValue(hex_->fault(), position_);
    if (origin_ != 0 && size_ && position_ != *size_ + 2) {
      throw BadValue("this output of COPY is cut short, or has more than one row", position_);
    }
    if (origin_ == 0) size_ = position_;
  }
  if (readings_.other && either_may_be_plain(readings_) && size_ != header().datum_size &&
      size_ == readings_.other->header.datum_size) {
    std::swap(readings_.best, *readings_.other);
  }
  check_size();
}

Buffer StoredValue::load() {
  Buffer all;
  if (size_) all.reserve(std::min<std::uint64_t>(limit_, toast::max_value_size));
  all.append(std::string_view(start_).substr(0, header().header_size));
  for (auto piece = peek(); !piece.empty(); piece = peek()) {
    all.append(piece);
    skip(piece.size());
  }
  return all;
}

std::uint64_t StoredValue::payload_size() const {
  return size_.value_or(position_) - header().header_size;
}

void StoredValue::read_at(std::uint64_t payload_offset, MutableBytes buffer) const {
  file_.read_at(origin_ + header().header_size + payload_offset, buffer);
}

BadValue StoredValue::damage(const Result& result) const {
  const std::uint64_t position = header().header_size + result.position;
  std::string message = "damage at byte " + std::to_string(position) + ": ";
  message += describe(result.status);
  if (result.status == Status::overshoot) {
    message += ", which PostgreSQL reads but never writes";
  } else if (framing_ == Framing::raw && size_ && !start_.empty()) {
    const Reading as_datum = read_header({start_, size_}, {}).best;
    if (as_datum.status == Status::ok && as_datum.header.datum_size == size_) {
      message += "; it looks like a whole datum: leave out --raw";
    }
  }
  return BadValue(message, position);
}

BadValue StoredValue::with_advice(std::string message, std::uint64_t position) const {
  std::string advice;
  const std::optional<Reading>& other = readings_.other;
  if (other && other->status == Status::ok && size_ == other->header.datum_size) {
    advice = std::string("it fits the other byte order: give --byte-order ") +
             byte_order_name(other->byte_order);
  } else if (framing_ == Framing::datum) {
    // A stream that starts well behind its header is a datum, if a damaged one.
    const bool is_datum = readings_.best.support > 1;
    if (!is_datum) advice = framing_advice(start_);
    if (!is_datum && advice.empty() && !start_.empty()) {
      advice = "if it has no datum header, give --raw or --chunks";
    }
  }
  if (!advice.empty()) message += "; " + advice;
  return BadValue(message, position);
}

}  // namespace pglz::cli

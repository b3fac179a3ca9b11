// The public handle of an open value.
#include <algorithm>
#include <utility>

#include "pglz/toast_reader.hpp"
#include "toast/open_value.hpp"

namespace pglz::toast {
namespace {

constexpr Result no_memory{Status::out_of_memory};
constexpr Result not_open{Status::invalid_argument};
constexpr Header no_header;

bool is_open(const OpenValue* value) {
  return value != nullptr && value->is_open();
}

}  // namespace

Reader::Reader(const Allocator& allocator) noexcept {
  value_ = create<OpenValue>(or_default(allocator), allocator);
}

Reader::Reader(Reader&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}

Reader& Reader::operator=(Reader&& other) noexcept {
  std::swap(value_, other.value_);
  return *this;
}

Reader::~Reader() {
  if (value_ != nullptr) destroy(value_->allocator, value_);
}

void Reader::set_cancel(Cancel cancel) noexcept {
  if (value_ != nullptr) value_->cancel = cancel;
}

void Reader::refuse_repeats(bool refuse) noexcept {
  if (value_ != nullptr) value_->refuses_repeats = refuse;
}

Result Reader::open(const Source& datum, const Options& options) noexcept {
  return value_ != nullptr ? value_->open(datum, nullptr, options) : no_memory;
}

Result Reader::open(ConstBytes datum, const Source& stored, const Options& options) noexcept {
  return value_ != nullptr ? value_->open(datum, &stored, options) : no_memory;
}

Result Reader::open_stored(const Source& stored, const Options& options) noexcept {
  return value_ != nullptr ? value_->open_stored(&stored, stored.size(), options) : no_memory;
}

Result Reader::open_plain(const Source& stored, const Options& options) noexcept {
  return value_ != nullptr ? value_->open_plain(&stored, stored.size(), options) : no_memory;
}

Result Reader::open_stored(std::size_t stored_size, const Options& options) noexcept {
  return value_ != nullptr ? value_->open_stored(nullptr, stored_size, options) : no_memory;
}

Result Reader::open_plain(std::size_t stored_size, const Options& options) noexcept {
  return value_ != nullptr ? value_->open_plain(nullptr, stored_size, options) : no_memory;
}

Result Reader::open_stream(const Source& stream, std::size_t raw_size) noexcept {
  return value_ != nullptr ? value_->open_stream(stream, raw_size) : no_memory;
}

Source Reader::data() noexcept {
  return is_open(value_) ? value_->data() : Source(ConstBytes());
}

const Header& Reader::header() const noexcept {
  return value_ != nullptr ? value_->header() : no_header;
}

ByteOrder Reader::byte_order() const noexcept {
  return value_ != nullptr ? value_->byte_order() : ByteOrder::little;
}

Result Reader::read(std::size_t offset, MutableBytes output, const ReadOptions& options) noexcept {
  return is_open(value_) ? value_->read(offset, output, options) : not_open;
}

Result Reader::read_as_file(std::size_t offset, MutableBytes output, std::size_t& read_from_start,
                            const ReadOptions& options) noexcept {
  if (offset != read_from_start || output.empty()) return read(offset, output, options);
  ConstBytes piece;
  const Result result = stream(offset, piece, output.size());
  std::copy(piece.begin(), piece.end(), output.begin());
  read_from_start += piece.size();
  return {result.status, piece.size(), result.position};
}

Result Reader::prefix(std::size_t size, ConstBytes& bytes) noexcept {
  bytes = {};
  return is_open(value_) ? value_->prefix(size, bytes) : not_open;
}

Result Reader::read_all(MutableBytes output) noexcept {
  return is_open(value_) ? value_->read_all(output, value_->cancel) : not_open;
}

Result Reader::detoast(ConstBytes& datum) noexcept {
  datum = {};
  return is_open(value_) ? value_->detoast(datum) : not_open;
}

Result Reader::stream(std::size_t offset, ConstBytes& piece, std::size_t limit) noexcept {
  piece = {};
  return is_open(value_) ? value_->stream(offset, piece, limit, value_->cancel) : not_open;
}

Result Reader::validate() noexcept {
  return is_open(value_) ? value_->validate() : not_open;
}

Result Reader::salvage(const SalvageSink& value, SalvageReport& report,
                       const SalvageSink& unplaced) noexcept {
  report = {};
  return is_open(value_) ? value_->salvage(value, report, unplaced) : not_open;
}

}  // namespace pglz::toast

#include "payload.hpp"

#include "stream_decoding.hpp"

namespace pglz::cli {
namespace {

using Take = std::function<bool(std::string_view)>;

// The library has checked the claimed size against the method's best ratio before it is allocated.
void decode_lz4(StoredValue& value, const Take& take) {
  const Buffer stored = value.load();
  const toast::Options options{.byte_order = value.byte_order()};
  const bool is_datum = value.framing() == Framing::datum;
  toast::Header header = value.header();
  Result result;
  if (!is_datum) {
    result = toast::inspect_stored(stored, stored.size(), header, options);
  } else if (stored.size() < header.datum_size) {
    result.status = Status::truncated_value;
  }
  if (result) {
    Buffer raw(header.raw_size);
    result = is_datum ? toast::decompress(stored, raw, options)
                      : toast::decompress_stored(stored, raw, options);
    if (!take(raw.view().substr(0, result.size)) && result) return;
  }
  value.finish();
  result.position -= std::min(result.position, value.header().header_size);
  if (!result) throw value.damage(result);
}

}  // namespace

void decode_value(StoredValue& value, const Take& take) {
  if (value.header().method == toast::Method::lz4) return decode_lz4(value, take);

  if (value.header().method == toast::Method::none) {
    for (auto piece = value.peek(); !piece.empty(); piece = value.peek()) {
      if (!take(piece)) return;
      value.skip(piece.size());
    }
    return value.finish();
  }

  const Result result = decode_stream(value, value.header().raw_size, take);
  if (result.status == Status::cancelled) return;
  // An input that is cut short is the cause of a stream that is, and the better message.
  const bool ran_out =
      result.status == Status::truncated_stream || result.status == Status::truncated_tag;
  if (result || ran_out) value.finish();
  if (!result) throw value.damage(result);
}

PayloadSource::PayloadSource(StoredValue& value) : value_(value) {
  if (!value.is_seekable()) loaded_ = value.load();
  value.finish();
}

Source PayloadSource::source() {
  if (!value_.is_seekable()) return loaded_.view().substr(value_.header().header_size);
  const Source::Read fetch = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& self = *static_cast<PayloadSource*>(context);
    try {
      self.read(offset, {buffer, size});
      return true;
    } catch (...) {
      self.read_failure_ = std::current_exception();
      return false;
    }
  };
  return {static_cast<std::size_t>(value_.payload_size()), fetch, this};
}

void PayloadSource::read(std::size_t offset, MutableBytes buffer) const {
  if (value_.is_seekable()) return value_.read_at(offset, buffer);
  std::copy_n(loaded_.data() + value_.header().header_size + offset, buffer.size(), buffer.data());
}

void PayloadSource::check(const Result& result) const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (result.status == Status::out_of_memory) throw std::bad_alloc();
  if (!result) throw value_.damage(result);
}

IndexFile::IndexFile(const File& file, const Source& stream) : name_(file.name()) {
  FileReader reader(file);
  saved_ = read_all(reader);
  check(index_.load(saved_, stream));
}

void IndexFile::verify(const Source& stream) const {
  check(index_.verify(stream));
}

void IndexFile::check(const Result& result) const {
  if (!result) throw BadValue("index " + name_ + ": " + describe(result.status));
}

void require_indexable(const StoredValue& value) {
  if (value.header().method == toast::Method::pglz) return;
  throw BadValue(value.header().method == toast::Method::none
                     ? "the value is not compressed, so it needs no index"
                     : "the value is compressed with lz4, and only pglz can have an index");
}

}  // namespace pglz::cli

#include "toast/stored_data.hpp"

#include <algorithm>
#include <array>

#include "toast/layout.hpp"
#include "toast/source_start.hpp"

namespace pglz::toast {

void StoredData::open(const Header& header, const Source& source, std::size_t chunk_size) {
  const bool external = header.form == Form::external;
  const std::size_t word = header.method == Method::none ? 0 : word_size;
  source_ = source;
  from_chunks_ = false;
  in_memory_ = source.data() != nullptr || source.size() == 0;
  start_ = external ? word : header.header_size;
  size_ = header.stored_size - (external ? word : 0);
  available_ = std::min(size_, source.size() - std::min(source.size(), start_));
  chunk_size_ = chunk_size;
  has_all_ = has_no_surplus_ = {};
}

void StoredData::open_inline(const Header& header, const Source& datum, const Options& options) {
  const std::size_t chunk_size = options.chunks.chunk_size;
  open(header, datum, chunk_size != 0 ? chunk_size : default_chunk_size);
  if (available_ < size_) has_all_ = {Status::truncated_value, 0, datum.size()};
}

Result StoredData::open_joined(const Header& pointer, const Source& stored,
                               const Options& options) {
  open(pointer, stored, options.chunks.chunk_size);
  if (available_ < size_) has_all_ = {Status::missing_chunk, 0, stored.size() / chunk_size_};
  if (stored.size() > pointer.stored_size) {
    has_no_surplus_ = {Status::surplus_chunk, 0, pointer.stored_size / chunk_size_};
  }
  if (pointer.method == Method::none || stored.size() < word_size) return {};

  std::array<std::uint8_t, word_size> room{};
  ConstBytes word;
  if (!read_start(stored, room, word)) return {Status::source_failed};
  const std::uint32_t expected = stream_word(pointer.raw_size, pointer.method);
  return {load_word(word.data(), options.byte_order) == expected ? Status::ok : Status::bad_header};
}

void StoredData::open_chunks(const Header& header, const Options& options,
                             const bool& refuses_repeats) {
  open(header, ConstBytes(), options.chunks.chunk_size);
  from_chunks_ = true;
  in_memory_ = false;
  chunks_.open(header, start_ + size_, options, refuses_repeats);
}

Result StoredData::read(std::size_t offset, MutableBytes output) {
  if (from_chunks_) return chunks_.read(start_ + offset, output);
  const std::size_t count = std::min(output.size(), available_ - std::min(available_, offset));
  if (count != 0 && in_memory_) {
    std::copy_n(source_.data() + start_ + offset, count, output.begin());
  } else if (count != 0 && !source_.read(start_ + offset, output.first(count))) {
    return {Status::source_failed, 0, start_ + offset};
  }
  if (count == output.size()) return {Status::ok, count};
  return {has_all_.status, count, has_all_.position};
}

Source StoredData::source() {
  if (in_memory_) return resident();
  const auto fetch = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& self = *static_cast<StoredData*>(context);
    self.last_read_ = self.read(offset, {buffer, size});
    return static_cast<bool>(self.last_read_);
  };
  return {size_, fetch, this};
}

std::size_t StoredData::next_boundary(std::size_t offset) const {
  if (offset >= size_) return size_;
  const std::size_t past = (start_ + offset) % chunk_size_;
  return past == 0 ? offset : offset + std::min(chunk_size_ - past, size_ - offset);
}

}  // namespace pglz::toast

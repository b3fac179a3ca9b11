#include "io/reader.hpp"

#include <algorithm>
#include <cstring>

#include "io/progress.hpp"

namespace pglz::cli {

Reader::~Reader() = default;

void Reader::refill(std::size_t wanted) {
  std::size_t size = buffer_.size() - start_;
  if (size != 0) std::memmove(buffer_.data(), buffer_.data() + start_, size);
  start_ = 0;
  buffer_.resize(size);
  while (size < wanted && !ended_) {
    buffer_.grow(size + piece_size_);
    const std::size_t count = fill(buffer_.data() + size, piece_size_);
    ended_ = count == 0;
    size += count;
    buffer_.resize(size);
    if (count == piece_size_ && piece_size_ * 2 <= max_piece_size_) piece_size_ *= 2;
  }
}

void Reader::unread(std::string_view bytes) {
  Buffer joined;
  joined.append(bytes);
  joined.append(buffer_.view().substr(start_));
  buffer_ = std::move(joined);
  start_ = 0;
}

std::size_t FileReader::fill(char* output, std::size_t capacity) {
  const std::size_t count = file_.read_some({output, capacity});
  if (progress_ != nullptr) progress_->advance(count);
  return count;
}

std::size_t RangeReader::fill(char* output, std::size_t capacity) {
  const std::size_t count = std::min<std::uint64_t>(capacity, end_ - next_);
  file_.read_at(next_, {output, count});
  next_ += count;
  return count;
}

std::size_t MemoryReader::fill(char* output, std::size_t capacity) {
  const std::size_t count = rest_.copy(output, capacity);
  rest_.remove_prefix(count);
  return count;
}

Buffer read_all(Reader& reader, std::size_t limit) {
  Buffer all;
  while (all.size() <= limit) {
    const std::string_view piece = reader.peek();
    if (piece.empty()) break;
    all.append(piece);
    reader.skip(piece.size());
  }
  return all;
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const unsigned char byte : bytes) number = number << 8 | byte;
  return number;
}

std::uint64_t little_endian(std::string_view bytes) {
  return big_endian(std::string(bytes.rbegin(), bytes.rend()));
}

}  // namespace pglz::cli

#include "io/byte_stream.hpp"

#include <algorithm>
#include <cstring>

#include "failure.hpp"

namespace pglz::cli {

ByteStream::ByteStream(const File& file)
    : ByteStream([&file](char* output, std::size_t room) {
        return file.read_some({output, room});
      }) {}

ByteStream::ByteStream(std::string_view bytes)
    : ByteStream([bytes](char* output, std::size_t room) mutable {
        const std::size_t count = bytes.copy(output, room);
        bytes.remove_prefix(count);
        return count;
      }) {}

ByteStream::ByteStream(ReadAt read_at, std::uint64_t begin, std::uint64_t end,
                       std::size_t piece_size)
    : ByteStream(
          [read_at = std::move(read_at), begin, end](char* output, std::size_t room) mutable {
            const std::size_t count = std::min<std::uint64_t>(room, end - begin);
            read_at(begin, {output, count});
            begin += count;
            return count;
          },
          piece_size) {}

void ByteStream::refill(std::size_t wanted) {
  std::size_t size = buffer_.size() - start_;
  if (size != 0 && start_ != 0) std::memmove(buffer_.data(), buffer_.data() + start_, size);
  start_ = 0;
  buffer_.resize(size);
  while (size < wanted && !ended_) {
    buffer_.grow(size + piece_size_);
    std::size_t count = 0;
    try {
      count = fill_(buffer_.data() + size, piece_size_);
    } catch (const BadValue& bad) {
      fault_ = bad.what();
    }
    ended_ = count == 0;
    size += count;
    buffer_.resize(size);
    if (count > piece_size_ / 2 && piece_size_ * 2 <= max_piece_size_) piece_size_ *= 2;
  }
}

std::string_view ByteStream::take(std::uint64_t limit) {
  std::string_view piece = peek();
  piece = piece.substr(0, std::min<std::uint64_t>(piece.size(), limit));
  skip(piece.size());
  return piece;
}

Buffer ByteStream::take_all(std::size_t limit) {
  Buffer all;
  while (all.size() <= limit && !peek().empty()) all.append(take());
  return all;
}

}  // namespace pglz::cli

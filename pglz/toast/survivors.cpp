#include "toast/survivors.hpp"

#include <algorithm>

namespace pglz::toast {
namespace {

/// Large enough to spread the cost of a fetch, and small enough to waste little on one that fails.
constexpr std::size_t block_size = std::size_t{32} * 1024;

}  // namespace

Result Survivors::read_up_to(std::size_t end) {
  const Result result = data_.read(end_, {buffer_.data() + (end_ - begin_), end - end_});
  contradicts_pointer_ |= result.status == Status::bad_header;
  return result;
}

void Survivors::refill(std::size_t offset, std::size_t wanted) {
  const bool goes_on = offset >= begin_ && offset <= end_ && end_ != begin_;
  const ConstBytes kept =
      goes_on ? ConstBytes(buffer_.data() + (offset - begin_), end_ - offset) : ConstBytes();
  // After a jump the next chunk is likely to be lost too, so no more is asked for than is needed.
  const std::size_t end = data_.next_boundary(offset + wanted + (goes_on ? block_size : 0));
  begin_ = end_ = offset;
  closed_ = true;
  halt_.poll();
  if (!halt_.is_raised() && !buffer_.reserve(std::max(end, offset) - offset, kept)) {
    halt_.raise(Status::out_of_memory);
  }
  if (halt_.is_raised()) return;
  end_ += kept.size();
  if (end_ >= end) return;

  // A failed read of several chunks doesn't tell which of them are at fault.
  if (end > data_.next_boundary(end_ + 1) && read_up_to(end)) end_ = end;
  while (end_ < end) {
    const Result chunk = read_up_to(data_.next_boundary(end_ + 1));
    if (chunk.status != Status::source_failed) end_ += chunk.size;
    if (!chunk) return;
  }
  closed_ = end_ == size();
}

std::size_t Survivors::end_of_run(std::size_t offset) {
  while (const std::size_t count = from(offset).size()) offset += count;
  return offset;
}

std::size_t Survivors::end_of_hole(std::size_t offset, std::size_t& lost_chunks) {
  for (; offset < size() && from(offset).empty() && !halt_.is_raised(); ++lost_chunks) {
    offset = data_.next_boundary(offset + 1);
  }
  return offset;
}

}  // namespace pglz::toast

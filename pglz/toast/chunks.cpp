#include "toast/chunks.hpp"

#include <algorithm>
#include <cstring>

namespace pglz::toast {

bool ChunkSink::deliver(std::size_t number, ConstBytes chunk) noexcept {
  return static_cast<ChunkReader*>(this)->accept(number, chunk);
}

// NOLINTNEXTLINE(*-member-init): a slot of the cache is written before it is read.
ChunkReader::ChunkReader(const Header& pointer, const Options& options)
    : pointer_(pointer),
      chunks_(options.chunks),
      slot_count_(std::min(max_slots, cache_size / options.chunks.chunk_size)) {
  store_word(stream_word_.data(), stream_word(pointer.raw_size, pointer.method),
             options.byte_order);
  cached_numbers_.fill(SIZE_MAX);
}

Result ChunkReader::read(std::size_t offset, MutableBytes output) {
  failure_ = {};
  if (output.empty()) return {};
  offset_ = offset;
  output_ = output;

  std::size_t first = offset / chunks_.chunk_size;
  std::size_t end = (offset + output.size() - 1) / chunks_.chunk_size + 1;
  while (first < end && copy_from_cache(first)) ++first;
  while (first < end && copy_from_cache(end - 1)) --end;
  while (first < end && failure_) first = fetch_run(first, std::min(end - first, max_run));
  if (failure_) return {Status::ok, output.size()};

  failure_.size = std::clamp(first * chunks_.chunk_size, offset, offset + output.size()) - offset;
  return failure_;
}

std::size_t ChunkReader::fetch_run(std::size_t first, std::size_t count) {
  run_first_ = first;
  run_count_ = count;
  delivered_.reset();
  const bool looked = chunks_.fetch(chunks_.context, pointer_, first, count, *this);

  std::size_t next = first;
  while (next < first + count && delivered_[next - first]) ++next;
  if (!looked) fail(Status::source_failed, first * chunks_.chunk_size);
  if (next < first + count) fail(Status::missing_chunk, next);
  return next;
}

bool ChunkReader::accept(std::size_t number, ConstBytes chunk) {
  if (!failure_) return false;
  const std::size_t place = number - run_first_;
  if (place >= run_count_) return true;
  if (delivered_[place]) {
    delivered_[place] = false;  // There is no telling which of the two is right.
    return fail(Status::repeated_chunk, number);
  }
  if (chunk.size() != size_of(number)) return fail(Status::wrong_chunk_size, number);
  if (!agrees_with_pointer(number, chunk)) return fail(Status::bad_header, 0);

  delivered_[place] = true;
  copy_out(number, chunk);
  if (place == 0 || place == run_count_ - 1) remember(number, chunk);
  return true;
}

std::size_t ChunkReader::size_of(std::size_t number) const {
  return std::min(chunks_.chunk_size, pointer_.stored_size - number * chunks_.chunk_size);
}

bool ChunkReader::agrees_with_pointer(std::size_t number, ConstBytes chunk) const {
  const std::size_t start = number * chunks_.chunk_size;
  if (pointer_.method == Method::none || start >= word_size) return true;
  const std::size_t overlap = std::min(word_size - start, chunk.size());
  return std::memcmp(chunk.data(), &stream_word_[start], overlap) == 0;
}

void ChunkReader::copy_out(std::size_t number, ConstBytes chunk) {
  const std::size_t start = number * chunks_.chunk_size;
  const std::size_t from = std::max(start, offset_);
  const std::size_t to = std::min(start + chunk.size(), offset_ + output_.size());
  std::memcpy(&output_[from - offset_], &chunk[from - start], to - from);
}

bool ChunkReader::copy_from_cache(std::size_t number) {
  for (std::size_t slot = 0; slot < slot_count_; ++slot) {
    if (cached_numbers_[slot] == number) {
      copy_out(number, {&cache_[slot * chunks_.chunk_size], size_of(number)});
      return true;
    }
  }
  return false;
}

void ChunkReader::remember(std::size_t number, ConstBytes chunk) {
  if (slot_count_ == 0) return;
  std::memcpy(&cache_[next_slot_ * chunks_.chunk_size], chunk.data(), chunk.size());
  cached_numbers_[next_slot_] = number;
  next_slot_ = (next_slot_ + 1) % slot_count_;
}

/// Keeps the first failure.
bool ChunkReader::fail(Status status, std::size_t position) {
  if (failure_) failure_ = {status, 0, position};
  return false;
}

}  // namespace pglz::toast

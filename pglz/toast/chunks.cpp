#include "toast/chunks.hpp"

#include <algorithm>
#include <cstring>

namespace pglz::toast {
namespace {

constexpr std::size_t no_chunk = SIZE_MAX;

}  // namespace

bool ChunkSink::deliver(std::size_t number, ConstBytes chunk) noexcept {
  return static_cast<ChunkFetcher*>(this)->accept(number, chunk);
}

void ChunkFetcher::open(const Header& header, std::size_t stored_size, const Options& options,
                        const bool& refuses_repeats) {
  pointer_ = &header;
  refuses_repeats_ = &refuses_repeats;
  stored_size_ = stored_size;
  chunks_ = options.chunks;
  chunk_count_ = stored_size == 0 ? 0 : (stored_size - 1) / chunks_.chunk_size + 1;
  store_word(stream_word_.data(), stream_word(header.raw_size, header.method), options.byte_order);
  has_no_surplus_ = {};
  slot_count_ = std::min(max_slots, cache_size / chunks_.chunk_size);
  next_slot_ = 0;
  cached_numbers_.fill(no_chunk);
}

Result ChunkFetcher::read(std::size_t offset, MutableBytes output) {
  outcome_ = {};
  if (output.empty()) return {};
  offset_ = offset;
  output_ = output;

  std::size_t first = offset / chunks_.chunk_size;
  std::size_t end = (offset + output.size() - 1) / chunks_.chunk_size + 1;
  while (first < end && copy_from_cache(first)) ++first;
  while (first < end && copy_from_cache(end - 1)) --end;
  while (first < end && outcome_) first = fetch_run(first, std::min(end - first, max_run));
  if (outcome_) return {Status::ok, output.size()};

  // One of them may be the first of two that differ.
  cached_numbers_.fill(no_chunk);
  outcome_.size = std::clamp(first * chunks_.chunk_size, offset, offset + output.size()) - offset;
  return outcome_;
}

std::size_t ChunkFetcher::fetch_run(std::size_t first, std::size_t count) {
  run_first_ = first;
  run_count_ = count;
  delivered_.reset();
  const bool looked = chunks_.fetch(chunks_.context, *pointer_, first, count, *this);

  std::size_t next = first;
  while (next < first + count && delivered_[next - first]) ++next;
  if (!looked) fail(Status::source_failed, next * chunks_.chunk_size);
  if (next < first + count) fail(Status::missing_chunk, next);
  return next;
}

bool ChunkFetcher::accept(std::size_t number, ConstBytes chunk) {
  if (!outcome_) return false;
  const std::size_t place = number - run_first_;
  if (place >= run_count_) {
    if (number >= chunk_count_) has_no_surplus_ = {Status::surplus_chunk, 0, chunk_count_};
    return true;
  }
  if (delivered_[place]) return accept_repeat(number, chunk);
  if (chunk.size() != size_of(number)) return fail(Status::wrong_chunk_size, number);
  if (!agrees_with_pointer(number, chunk)) return fail(Status::bad_header, 0);

  delivered_[place] = true;
  const Overlap wanted = overlap(number, chunk);
  std::memcpy(wanted.to, wanted.from.data(), wanted.from.size());
  const bool has_word = number == 0 && pointer_->method != Method::none;
  if (wanted.from.size() + (has_word ? word_size : 0) < chunk.size()) remember(number, chunk);
  return true;
}

/// Compares all that was kept of the first copy, which is all that can reach a result.
bool ChunkFetcher::accept_repeat(std::size_t number, ConstBytes chunk) {
  if (!*refuses_repeats_ && chunk.size() == size_of(number) && agrees_with_pointer(number, chunk)) {
    const Overlap wanted = overlap(number, chunk);
    const ConstBytes kept = cached(number);
    if (std::equal(wanted.from.begin(), wanted.from.end(), wanted.to) &&
        std::equal(kept.begin(), kept.end(), chunk.begin())) {
      return true;
    }
  }
  delivered_[number - run_first_] = false;  // There is no telling which of the two is right.
  return fail(Status::repeated_chunk, number);
}

std::size_t ChunkFetcher::size_of(std::size_t number) const {
  return std::min(chunks_.chunk_size, stored_size_ - number * chunks_.chunk_size);
}

bool ChunkFetcher::agrees_with_pointer(std::size_t number, ConstBytes chunk) const {
  const std::size_t start = number * chunks_.chunk_size;
  if (pointer_->method == Method::none || start >= word_size) return true;
  const std::size_t shared = std::min(word_size - start, chunk.size());
  return std::memcmp(chunk.data(), &stream_word_[start], shared) == 0;
}

ChunkFetcher::Overlap ChunkFetcher::overlap(std::size_t number, ConstBytes chunk) const {
  const std::size_t start = number * chunks_.chunk_size;
  const std::size_t from = std::max(start, offset_);
  const std::size_t to = std::min(start + chunk.size(), offset_ + output_.size());
  return {chunk.subspan(from - start, to - from), &output_[from - offset_]};
}

ConstBytes ChunkFetcher::cached(std::size_t number) const {
  for (std::size_t slot = 0; slot < slot_count_; ++slot) {
    if (cached_numbers_[slot] == number) {
      return {&cache_[slot * chunks_.chunk_size], size_of(number)};
    }
  }
  return {};
}

bool ChunkFetcher::copy_from_cache(std::size_t number) {
  const ConstBytes chunk = cached(number);
  if (chunk.empty()) return false;
  const Overlap wanted = overlap(number, chunk);
  std::memcpy(wanted.to, wanted.from.data(), wanted.from.size());
  return true;
}

void ChunkFetcher::remember(std::size_t number, ConstBytes chunk) {
  if (slot_count_ == 0) return;
  std::memcpy(&cache_[next_slot_ * chunks_.chunk_size], chunk.data(), chunk.size());
  cached_numbers_[next_slot_] = number;
  next_slot_ = (next_slot_ + 1) % slot_count_;
}

/// Keeps the first failure.
bool ChunkFetcher::fail(Status status, std::size_t position) {
  if (outcome_) outcome_ = {status, 0, position};
  return false;
}

}  // namespace pglz::toast

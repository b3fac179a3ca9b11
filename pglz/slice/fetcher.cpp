#include "slice/fetcher.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

namespace pglz::slice {

ConstBytes StreamFetcher::view(std::size_t position, std::size_t count) {
  if (must_fetch(position, count)) hold(position, end_of(position, count));
  if (failed() || position >= size()) return {};
  if (in_memory()) return {source_.data() + position, size() - position};
  return {memory_.data() + (position - held_begin_), held_end_ - position};
}

ConstBytes StreamFetcher::view_ahead(std::size_t position, std::size_t count, std::size_t wanted) {
  if (must_fetch(position, count)) {
    // Few streams need less than a quarter of their worst case, so that much is no waste.
    if (wanted != unknown_size) fetch_size_ = std::clamp(wanted / 4, fetch_size_, max_view);
    count = std::max(count, std::min(next_fetch_size(), wanted));
  }
  return view(position, count);
}

ConstBytes StreamFetcher::view_behind(std::size_t position, std::size_t count) {
  if (must_fetch(position, count)) {
    const std::size_t end = end_of(position, count);
    hold(std::min(position, end - std::min(end, next_fetch_size())), end);
  }
  return view(position, count);
}

std::size_t StreamFetcher::end_of(std::size_t position, std::size_t count) const {
  return position + std::min(count, size() - position);
}

bool StreamFetcher::must_fetch(std::size_t position, std::size_t count) const {
  return !in_memory() && !failed() && position < size() &&
         (position < held_begin_ || end_of(position, count) > held_end_);
}

std::size_t StreamFetcher::next_fetch_size() {
  return std::exchange(fetch_size_, std::min(2 * fetch_size_, max_view));
}

bool StreamFetcher::keep_going(std::size_t position) {
  if (failed()) return false;
  if (cancel_.requested == nullptr || !cancel_.requested(cancel_.context)) return true;
  return fail(Status::cancelled, position);
}

bool StreamFetcher::fail(Status status, std::size_t position) {
  if (!failed()) outcome_ = {status, 0, position};
  return false;
}

// Fetches only what isn't held yet: a read moves on in one direction, with a small overlap.
void StreamFetcher::hold(std::size_t begin, std::size_t end) {
  assert(begin <= end && end - begin <= max_view);
  std::size_t kept_begin = std::max(begin, held_begin_);
  std::size_t kept_end = std::min(end, held_end_);
  if (kept_begin < kept_end) {
    std::memmove(memory_.data() + (kept_begin - begin), memory_.data() + (kept_begin - held_begin_),
                 kept_end - kept_begin);
  } else {
    kept_begin = kept_end = end;
  }
  held_begin_ = begin;
  held_end_ = end;
  if (fetch(begin, kept_begin)) fetch(kept_end, end);
}

bool StreamFetcher::fetch(std::size_t begin, std::size_t end) {
  return begin == end ||
         source_.read(begin, {memory_.data() + (begin - held_begin_), end - begin}) ||
         fail(Status::source_failed, begin);
}

}  // namespace pglz::slice

#include "slice/reader.hpp"

#include <algorithm>
#include <cstring>

namespace pglz::slice {

ConstBytes Reader::view(std::size_t position, std::size_t count) {
  if (failed() || position >= size()) return {};
  if (in_memory()) return {source_.data() + position, size() - position};
  const std::size_t end = position + std::min(count, size() - position);
  if (!holds(position, end) && !hold(position, end)) return {};
  return {held_.data() + (position - held_begin_), held_end_ - position};
}

ConstBytes Reader::view_ahead(std::size_t position, std::size_t count, std::size_t wanted) {
  if (!in_memory() && position < size() &&
      !holds(position, position + std::min(count, size() - position))) {
    count = std::max(count, std::min(fetch_size_, wanted));
    fetch_size_ = std::min(2 * fetch_size_, max_view);
  }
  return view(position, count);
}

bool Reader::keep_going(std::size_t position) {
  if (failed()) return false;
  if (cancel_.requested == nullptr || !cancel_.requested(cancel_.context)) return true;
  return fail(Status::cancelled, position);
}

bool Reader::fail(Status status, std::size_t position) {
  if (!failed()) failure_ = {status, 0, position};
  return false;
}

// Fetches only what isn't held yet: a read moves on in one direction, with a small overlap.
bool Reader::hold(std::size_t begin, std::size_t end) {
  std::size_t kept_begin = std::max(begin, held_begin_);
  std::size_t kept_end = std::min(end, held_end_);
  if (kept_begin < kept_end) {
    std::memmove(held_.data() + (kept_begin - begin), held_.data() + (kept_begin - held_begin_),
                 kept_end - kept_begin);
  } else {
    kept_begin = kept_end = end;
  }
  held_begin_ = begin;
  held_end_ = end;
  return fetch(begin, kept_begin) && fetch(kept_end, end);
}

bool Reader::fetch(std::size_t begin, std::size_t end) {
  return begin == end || source_.read(begin, {held_.data() + (begin - held_begin_), end - begin}) ||
         fail(Status::source_failed, begin);
}

}  // namespace pglz::slice

#include "toast/salvage_window.hpp"

#include <algorithm>

#include "format/memory.hpp"

namespace pglz::toast {
namespace {

/// The size of the pieces that a sink gets.
constexpr std::size_t piece_size = std::size_t{64} * 1024;

/// How many marks at the start of `marks` equal the first.
std::size_t run_length(ConstBytes marks) {
  constexpr std::size_t step = sizeof(std::uint64_t);
  const std::uint64_t same = marks[0] * (UINT64_MAX / UINT8_MAX);
  std::size_t at = 0;
  while (at + step <= marks.size() && format::load<std::uint64_t>(&marks[at]) == same) at += step;
  while (at < marks.size() && marks[at] == marks[0]) ++at;
  return at;
}

}  // namespace

SalvageWindow::SalvageWindow(std::size_t history, const Allocator& allocator, Halt& halt)
    : buffer_(allocator),
      halt_(halt),
      history_(history),
      limit_(history + piece_size),
      end_(history) {
  const std::size_t room = limit_ + wide_copy;
  if (!buffer_.reserve(2 * room)) {
    halt_.raise(Status::out_of_memory);
    return;
  }
  bytes_ = buffer_.data();
  marks_ = bytes_ + room;
}

void SalvageWindow::start(const SalvageSink& sink) {
  sink_ = &sink;
  end_ = history_;
  passed_ = range_start_ = 0;
  counts_ = {};
  std::fill_n(bytes_, history_, 0);
  std::fill_n(marks_, history_, 0);
}

void SalvageWindow::forget() {
  slide();
  std::fill_n(bytes_, history_, 0);
  std::fill_n(marks_, history_, 0);
}

void SalvageWindow::put(ConstBytes bytes, Trust trust) {
  while (!bytes.empty()) {
    const std::size_t count = std::min(bytes.size(), limit_ - end_);
    std::copy_n(bytes.data(), count, bytes_ + end_);
    std::fill_n(marks_ + end_, count, static_cast<std::uint8_t>(trust));
    bytes = bytes.subspan(count);
    if ((end_ += count) == limit_) slide();
  }
}

void SalvageWindow::put_unknown(std::size_t count) {
  while (count != 0 && !halt_.is_raised()) {
    const std::size_t part = std::min(count, limit_ - end_);
    std::fill_n(bytes_ + end_, part, 0);
    std::fill_n(marks_ + end_, part, 0);
    count -= part;
    if ((end_ += part) == limit_) slide();
  }
}

void SalvageWindow::copy_long(std::size_t offset, std::size_t length) {
  while (length != 0 && !halt_.is_raised()) {
    // What an overlapping match has written repeats its source, so the next copy may be longer.
    const std::size_t from = end_ - offset;
    const std::size_t stop = end_ + std::min(length, limit_ - end_);
    length -= stop - end_;
    while (end_ < stop) {
      const std::size_t count = std::min(stop - end_, end_ - from);
      std::memcpy(bytes_ + end_, bytes_ + from, count);
      std::memcpy(marks_ + end_, marks_ + from, count);
      end_ += count;
    }
    if (end_ == limit_) slide();
  }
}

void SalvageWindow::slide() {
  const ConstBytes piece(bytes_ + history_, end_ - history_);
  halt_.poll();
  if (!halt_.is_raised() && !piece.empty() && sink_->write != nullptr &&
      !sink_->write(sink_->context, piece)) {
    halt_.raise(Status::cancelled);
  }
  for (ConstBytes marks(marks_ + history_, piece.size()); !marks.empty();) {
    if (static_cast<Trust>(marks[0]) != range_trust_) end_range();
    range_trust_ = static_cast<Trust>(marks[0]);
    const std::size_t length = run_length(marks);
    counts_[marks[0]] += length;
    passed_ += length;
    marks = marks.subspan(length);
  }
  std::memmove(bytes_, bytes_ + piece.size(), history_);
  std::memmove(marks_, marks_ + piece.size(), history_);
  end_ = history_;
}

void SalvageWindow::flush() {
  slide();
  end_range();
}

void SalvageWindow::mark_unplaced(std::size_t size) {
  report(passed_ - size, size, Doubt::unplaced);
}

void SalvageWindow::end_range() {
  if (range_trust_ != Trust::known) {
    report(range_start_, passed_ - range_start_,
           range_trust_ == Trust::suspect ? Doubt::suspect : Doubt::unknown);
  }
  range_start_ = passed_;
}

void SalvageWindow::report(std::size_t offset, std::size_t size, Doubt doubt) {
  if (halt_.is_raised() || size == 0 || sink_->doubt == nullptr) return;
  if (!sink_->doubt(sink_->context, offset, size, doubt)) halt_.raise(Status::cancelled);
}

}  // namespace pglz::toast

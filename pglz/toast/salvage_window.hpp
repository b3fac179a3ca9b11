// Output in which every byte is marked with how far it can be trusted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "pglz/toast_salvage.hpp"
#include "toast/growing_buffer.hpp"
#include "toast/survivors.hpp"

namespace pglz::toast {

enum class Trust : std::uint8_t { unknown = 0, suspect = 1, known = 2 };

/// A match copies the marks along with the bytes, so whatever stems from an unknown byte is unknown
/// too. An unknown byte is zero. The window passes its contents to a sink as it fills.
class SalvageWindow {
 public:
  /// Matches reach at most `history` bytes back. Raises `halt` if there is no memory, and must not
  /// be used then.
  SalvageWindow(std::size_t history, const Allocator& allocator, Halt& halt);

  /// Begins another output, with nothing known before it. `sink` must stay in place.
  void start(const SalvageSink& sink);
  /// Makes all that precedes unknown to the matches that follow.
  void forget();

  void put(std::uint8_t byte, Trust trust) {
    bytes_[end_] = byte;
    marks_[end_] = static_cast<std::uint8_t>(trust);
    if (++end_ >= limit_) slide();
  }
  void put(ConstBytes bytes, Trust trust);
  void put_unknown(std::size_t count);

  /// `offset` is from 1 to the history's size.
  void copy(std::size_t offset, std::size_t length) {
    if (offset < wide_copy || length > wide_copy) return copy_long(offset, length);
    std::memcpy(bytes_ + end_, bytes_ + end_ - offset, wide_copy);
    std::memcpy(marks_ + end_, marks_ + end_ - offset, wide_copy);
    end_ += length;
    if (end_ >= limit_) slide();
  }

  /// Passes on all that it holds, and ends the range that is open.
  void flush();
  /// After a flush, reports the last `size` bytes as a stretch without a place.
  void mark_unplaced(std::size_t size);

  /// How many of the bytes that were passed on since start() have this mark.
  [[nodiscard]] std::size_t count(Trust trust) const {
    return counts_[static_cast<std::size_t>(trust)];
  }

 private:
  /// Most matches are copied as this many bytes, whatever their length.
  static constexpr std::size_t wide_copy = 16;

  void copy_long(std::size_t offset, std::size_t length);
  void slide();
  void end_range();
  void report(std::size_t offset, std::size_t size, Doubt doubt);

  GrowingBuffer buffer_;
  Halt& halt_;
  const SalvageSink* sink_ = nullptr;
  /// Both hold `history_` old bytes, then the new ones up to `end_`, which is below `limit_`.
  std::uint8_t* bytes_ = nullptr;
  std::uint8_t* marks_ = nullptr;
  std::size_t history_;
  std::size_t limit_;
  std::size_t end_;

  /// The bytes from `range_start_` to `passed_`, as the sink counts, all have the same mark.
  std::size_t passed_ = 0;
  std::size_t range_start_ = 0;
  Trust range_trust_ = Trust::known;
  std::array<std::size_t, 3> counts_{};
};

}  // namespace pglz::toast

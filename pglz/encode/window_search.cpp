#include "encode/window_search.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>

#include "encode/match_length.hpp"

namespace pglz::encode {
namespace {

/// Shorter matches are left to the table.
constexpr std::size_t wanted_length = 32;

/// A repeat is looked for this far past its end, and then at doubling gaps, up to the longest.
constexpr std::size_t first_gap = 4;
constexpr std::size_t longest_gap = 32;
/// How often. Giving up costs more where the table can't find the repeat again.
constexpr unsigned tries = 3;
constexpr unsigned tries_if_blind = 12;
/// The table sees a repeat with a shorter period than this.
constexpr std::size_t short_period = 16;

/// Saturated items before the first search, and how often failures can double that.
constexpr std::size_t items_per_search = 64;
constexpr unsigned most_doublings = 6;

/// Searches may take about two cycles for each byte of input. So their work is counted in bytes:
/// this many for a block of offsets and for measuring a match, and this many may be borrowed.
constexpr std::size_t price_of_block = 16;
constexpr std::size_t price_of_measuring = 16;
constexpr std::size_t most_debt = 4096;

/// Compares a few sample bytes at many offsets at once, and measures the offsets that pass.
class OffsetSieve {
 public:
  static constexpr std::size_t block = 128;

  /// Reads `block + wanted_length` bytes at `here`, whatever the limit.
  OffsetSieve(const std::uint8_t* here, std::size_t limit) : here_(here), limit_(limit) {
    // A pair of bytes that differ is rare even where most bytes are the same.
    constexpr std::size_t part = 2 * wanted_length / sample_count;
    for (std::size_t i = 0; i < sample_count; i += 2) {
      std::size_t at = i / 2 * part;
      for (const std::size_t last = at + part - 2; at < last && here[at] == here[at + 1];) ++at;
      samples_[i] = at;
      samples_[i + 1] = at + 1;
    }
  }

  /// Tries the `block` offsets up to `farthest`, or as many as there are.
  void try_block(std::size_t farthest) {
    const std::uint8_t* const source = here_ - farthest;
    std::array<std::uint8_t, block> differences{};
#pragma GCC unroll 8
    for (const std::size_t sample : samples_) {
      const std::uint8_t wanted = here_[sample];
      for (std::size_t i = 0; i < block; ++i) differences[i] |= source[sample + i] ^ wanted;
    }
    ++blocks_;
    const std::size_t count = std::min(block, farthest);
    for (std::size_t i = 0; !is_done(); ++i) {
      const void* const passed = std::memchr(differences.data() + i, 0, count - i);
      if (passed == nullptr) return;
      i = static_cast<std::size_t>(static_cast<const std::uint8_t*>(passed) - differences.data());
      const std::size_t length = match_length(here_, source + i, limit_);
      if (length > best_.length) best_ = {length, farthest - i};
      ++measured_;
    }
  }

  [[nodiscard]] bool is_done() const {
    return best_.length == limit_ || measured_ == most_measured;
  }

  /// Of the longest match so far, or 0 if that is too short.
  [[nodiscard]] std::size_t offset() const {
    return best_.length >= wanted_length ? best_.offset : 0;
  }

  [[nodiscard]] std::size_t price() const {
    return blocks_ * price_of_block + measured_ * price_of_measuring;
  }

 private:
  static constexpr std::size_t sample_count = 8;
  /// Bounds the time on data that passes the sieve everywhere.
  static constexpr std::size_t most_measured = 64;

  const std::uint8_t* here_;
  std::size_t limit_;
  std::array<std::size_t, sample_count> samples_;
  Match best_;
  std::size_t blocks_ = 0;
  std::size_t measured_ = 0;
};

static_assert(OffsetSieve::block + wanted_length <= InputStretch::padding);

}  // namespace

std::size_t WindowSearch::search(const InputStretch& stretch, const std::uint8_t* here) {
  const std::size_t position = stretch.position_of(here);
  assert(here < stretch.end && position >= due_);
  if (lost_offset_ != 0 && tries_ == 0 && position - due_ >= wanted_length) {
    expect_resumption(position);  // The table has found a long match by itself.
    return 0;
  }

  const std::size_t reach = std::min(format::max_offset, position);
  OffsetSieve sieve(here, std::min<std::size_t>(format::max_match, stretch.input_end - here));
  if (paid_until_ < position + most_debt) {
    if (lost_offset_ != 0) sieve.try_block(std::min(lost_offset_ + OffsetSieve::block / 2, reach));
    // Whole searches leave half of the credit to those cheap ones.
    if (sieve.offset() == 0 && (lost_offset_ == 0 || table_is_blind_) &&
        paid_until_ < position + most_debt / 2) {
      for (std::size_t tried = 0; tried < reach && !sieve.is_done(); tried += OffsetSieve::block) {
        sieve.try_block(std::min(tried + OffsetSieve::block, reach));
      }
      table_is_blind_ |= sieve.offset() != 0;
    }
    paid_until_ = std::max(paid_until_, position) + sieve.price();
  }

  if (sieve.offset() != 0) {
    lost_offset_ = sieve.offset();
    failures_ = 0;
  } else if (lost_offset_ != 0 && ++tries_ < (table_is_blind_ ? tries_if_blind : tries)) {
    due_ = position + std::min(first_gap << tries_, longest_gap);
  } else {
    lost_offset_ = 0;
    table_is_blind_ = false;
    due_ = never;
  }
  return sieve.offset();
}

void WindowSearch::note_repeat(std::size_t position, std::size_t offset, bool is_long) {
  if (lost_offset_ == 0 && (!is_long || offset < short_period)) return;
  lost_offset_ = offset;
  expect_resumption(position);
}

void WindowSearch::note_saturation(std::size_t position, std::size_t items) {
  saturated_items_ += items;
  if (due_ != never || saturated_items_ < items_per_search << failures_) return;
  due_ = position;
  saturated_items_ = 0;
  // Counted in advance. Until the window is full, a failure may only mean that the period is
  // longer.
  if (position > format::max_offset) failures_ = std::min(failures_ + 1, most_doublings);
}

void WindowSearch::expect_resumption(std::size_t position) {
  tries_ = 0;
  due_ = position + first_gap;
}

}  // namespace pglz::encode

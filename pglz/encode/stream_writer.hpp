// Turns literals and matches into a stream, in two steps.
//
// A control byte precedes every eight items, so writing the stream directly would take a test for
// each item, and would cut every run of literals into pieces. Instead, parsers append items to a
// staging area, with wide stores and no thought of groups or capacity. Beside the items' bytes it
// keeps one byte for each item's size. commit() then loads eight of those at once: one
// multiplication adds them up to the group's size, and another gathers them into its control byte.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "format/format.hpp"
#include "format/memory.hpp"
#include "pglz/bytes.hpp"
#include "pglz/source.hpp"

namespace pglz::encode {

struct Match {
  std::size_t length = 0;
  std::size_t offset = 0;
};

/// The end of the staged items. It is a small value so that it can live in registers.
class StagedItems {
 public:
  /// Literals are copied in blocks of this many bytes.
  static constexpr std::size_t block = 16;

  [[gnu::always_inline]] void put_literal(std::uint8_t byte) {
    *payload_++ = byte;
    *extra_++ = 0;
  }

  /// Reads up to `block` bytes past the literals.
  [[gnu::always_inline]] void put_literals(const std::uint8_t* bytes, std::size_t count) {
    copy_block(bytes, 0);
    if (count > block) [[unlikely]] {
      for (std::size_t done = block; done < count; done += block) copy_block(bytes, done);
    }
    payload_ += count;
    extra_ += count;
  }

  [[gnu::always_inline]] void put_match(Match match) {
    assert(match.length >= format::min_match && match.length <= format::max_match);
    assert(match.offset >= 1 && match.offset <= format::max_offset);
    // The offset's top nibble goes to bits 4 to 7 of the tag, and its low byte to bits 8 to 15. So
    // write its 12 bits twice in a row, and cut the tag from the middle.
    constexpr std::uint32_t twice = 1U << 12U | 1U;
    const auto offset = static_cast<std::uint32_t>(match.offset);
    const std::uint32_t tag = length_codes[match.length] | (offset * twice >> 4U & 0xfff0);
    format::store(payload_, tag);
    const std::size_t extra = tag >> 24U;
    *extra_++ = static_cast<std::uint8_t>(extra);
    payload_ += 1 + extra;
  }

  [[nodiscard, gnu::always_inline]] std::size_t count_since(const StagedItems& earlier) const {
    return static_cast<std::size_t>(extra_ - earlier.extra_);
  }

 private:
  friend class StreamWriter;

  /// For each length, the tag's bytes with offset 0, and in the top byte one less than its size.
  static constexpr auto length_codes = [] {
    std::array<std::uint32_t, format::max_match + 1> codes{};
    for (std::size_t length = format::min_match; length < codes.size(); ++length) {
      codes[length] = static_cast<std::uint32_t>(
          length < format::min_long_match
              ? 1U << 24U | (length - format::min_match)
              : 2U << 24U | (length - format::min_long_match) << 16U | format::length_nibble);
    }
    return codes;
  }();

  StagedItems(std::uint8_t* payload, std::uint8_t* extra) : payload_(payload), extra_(extra) {}

  [[gnu::always_inline]] void copy_block(const std::uint8_t* bytes, std::size_t at) {
    std::memcpy(payload_ + at, bytes + at, block);
    std::memset(extra_ + at, 0, block);
  }

  std::uint8_t* payload_;  ///< The items' bytes, without control bytes.
  std::uint8_t* extra_;    ///< For each item, its size less one: 0 for a literal, 1 or 2 for a tag.
};

class StreamWriter {
 public:
  /// The items of one commit() may take this many bytes. None takes more than the input it covers.
  static constexpr std::size_t max_staged = 1600;

  explicit StreamWriter(MutableBytes output, Cancel cancel = {})
      : begin_(output.data()), next_(begin_), end_(begin_ + output.size()), cancel_(cancel) {}
  StreamWriter(const StreamWriter&) = delete;
  StreamWriter& operator=(const StreamWriter&) = delete;

  /// Append to this, and pass it to commit().
  [[nodiscard, gnu::always_inline]] StagedItems items() const { return staged_; }

  /// Returns false if the output is too small, or the caller has cancelled. Polls now and then.
  [[nodiscard]] bool commit(StagedItems staged);

  /// Writes the last group, which may be short. Returns false if the output is too small.
  [[nodiscard]] bool finish();

  /// Asks whether the caller wants to stop.
  [[nodiscard]] bool poll();

  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(next_ - begin_); }
  [[nodiscard]] std::size_t room() const { return static_cast<std::size_t>(end_ - next_); }

 private:
  static constexpr std::size_t commits_per_poll = 64;
  /// Groups are copied whole, whatever their size.
  static constexpr std::size_t group_copy = format::max_group_size - 1;
  /// An unfinished group lies before the new items, and a wide load or store may follow them.
  static constexpr std::size_t stage_size = group_copy + max_staged + group_copy;
  static_assert(StagedItems::block <= group_copy);

  std::array<std::uint8_t, stage_size> payload_;
  std::array<std::uint8_t, stage_size> extra_;
  StagedItems staged_{payload_.data(), extra_.data()};
  std::uint8_t* begin_;
  std::uint8_t* next_;
  std::uint8_t* end_;
  Cancel cancel_;
  std::size_t commits_ = 0;
  bool cancelled_ = false;
};

}  // namespace pglz::encode

// The matches of one stretch, held back so that a later match can grow backwards over them.
//
// An item's cost doesn't depend on its offset, and hardly on its length, so what counts is how few
// items cover the input. When a new match turns out to extend backwards, it takes over
//
// - the literals before it, which saves 9 bits each;
// - any earlier match of which at most one byte would be left, which saves a tag; and
// - the end of a long match, if the rest then fits a short tag, which saves a byte.
//
// Otherwise the earlier match keeps its bytes, since moving the border would gain nothing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "encode/stream_writer.hpp"
#include "encode/stretch.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

class PendingMatches {
 public:
  /// Counts from the start of the stretch; it may begin in the stretch before.
  struct HeldMatch {
    std::int16_t begin;
    std::int16_t end;
    std::uint16_t offset;
  };

  /// A sentinel whose `end` is the first byte not yet written, a match left from the stretch
  /// before, and the matches of this one.
  using Storage =
      std::array<HeldMatch,
                 2 + (InputStretch::max_size + InputStretch::overshoot) / format::min_match + 1>;

  [[gnu::always_inline]] explicit PendingMatches(Storage& storage)
      : sentinel_(storage.data()), last_(sentinel_) {
    *sentinel_ = {INT16_MIN, 0, 0};
  }

  /// Adds a match at `here`, and gives it as much of what lies before as makes the stream smaller.
  [[gnu::always_inline]] void add(const InputStretch& stretch, const std::uint8_t* here,
                                  Match match) {
    const std::ptrdiff_t index = here - stretch.begin;
    assert(index >= last_->end && match.length >= format::min_match);
    assert(last_ + 1 < sentinel_ + std::tuple_size_v<Storage>);
    const std::ptrdiff_t begin = index - static_cast<std::ptrdiff_t>(growth(stretch, here, match));
    // A match that would keep at most one byte is cheaper as a literal. Dropping one such match is
    // too common and too hard to predict for a branch, and so is the next step.
    last_ -= begin <= last_->begin + 1 ? 1 : 0;
    while (begin <= last_->begin + 1) [[unlikely]] {
        --last_;
      }
    // A long match that can hand over all but 17 bytes gets a short tag.
    const std::ptrdiff_t short_end = last_->begin + format::min_long_match - 1;
    const std::ptrdiff_t unless_handed_over = -std::ptrdiff_t{begin > short_end} & UINT16_MAX;
    last_->end = static_cast<std::int16_t>(
        std::min<std::ptrdiff_t>(last_->end, short_end + unless_handed_over));
    last_[1] = {static_cast<std::int16_t>(std::max<std::ptrdiff_t>(begin, last_->end)),
                static_cast<std::int16_t>(index + match.length),
                static_cast<std::uint16_t>(match.offset)};
    ++last_;
  }

  /// Writes the stretch, and returns how many bytes are covered. It keeps back a match that ends
  /// the stretch, for the next one to grow over.
  [[gnu::always_inline]] std::size_t write(const InputStretch& stretch, StagedItems& shared_items) {
    const HeldMatch last = *last_;
    const bool keeps_last =
        stretch.begin + last.end >= stretch.end && stretch.begin + last.end < stretch.input_end;
    const std::uint8_t* const bytes = stretch.begin;
    const HeldMatch* const end = last_ + (keeps_last ? 0 : 1);
    StagedItems items = shared_items;  // A copy stays in registers.
    std::ptrdiff_t written = sentinel_->end;
    for (const HeldMatch* next = sentinel_ + 1; next != end; ++next) {
      const HeldMatch entry = *next;
      items.put_literals(bytes + written, static_cast<std::size_t>(entry.begin - written));
      items.put_match({static_cast<std::size_t>(entry.end - entry.begin), entry.offset});
      written = entry.end;
    }
    shared_items = items;
    last_ = sentinel_;
    sentinel_->end = 0;
    if (!keeps_last) return stretch.finish(bytes + written, shared_items);

    shared_items.put_literals(bytes + written, static_cast<std::size_t>(last.begin - written));
    sentinel_->end = static_cast<std::int16_t>(last.begin - last.end);
    *++last_ = {sentinel_->end, 0, last.offset};
    return static_cast<std::size_t>(last.end);
  }

 private:
  /// How far back the match goes on.
  [[gnu::always_inline]] static std::size_t growth(const InputStretch& stretch,
                                                   const std::uint8_t* here, Match match) {
    const std::size_t spare = format::max_match - match.length;
    std::size_t equal = equal_before(stretch, here, match.offset);
    std::size_t count = equal;
    while (equal == most_equal_before && count < spare) [[unlikely]] {
        equal = equal_before(stretch, here - count, match.offset);
        count += equal;
      }
    return std::min(count, spare);
  }

  HeldMatch* sentinel_;
  HeldMatch* last_;
};

}  // namespace pglz::encode

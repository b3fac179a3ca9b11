// The matches of one batch, held back so that a later match can grow backwards over them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/stream_writer.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

class PendingMatches {
 public:
  /// Counts from the start of the batch; it may begin in the batch before.
  struct Entry {
    std::int16_t begin;
    std::int16_t end;
    std::uint16_t offset;
  };

  /// A sentinel whose `end` is the first byte not yet written, a match left from the batch before,
  /// and the matches of this one.
  using Storage = std::array<Entry, 2 + Batch::max_size / format::min_match + 1>;

  [[gnu::always_inline]] explicit PendingMatches(Storage& storage)
      : sentinel_(storage.data()), last_(sentinel_) {
    *sentinel_ = {INT16_MIN, 0, 0};
  }

  /// Adds a match at `index`, and gives it as much of what lies before as makes the stream smaller.
  [[gnu::always_inline]] void add(const Batch& batch, std::size_t index, Match match) {
    const auto begin = static_cast<std::ptrdiff_t>(index - growth(batch, index, match));
    // A match that would keep at most one byte is cheaper as a literal.
    while (begin <= last_->begin + 1) [[unlikely]] {
        --last_;
      }
    // A long match that can hand over all but 17 bytes gets a short tag.
    const std::ptrdiff_t short_end = last_->begin + format::min_long_match - 1;
    if (last_->end > short_end && begin <= short_end) [[unlikely]] {
      last_->end = static_cast<std::int16_t>(short_end);
    }
    last_[1] = {static_cast<std::int16_t>(std::max<std::ptrdiff_t>(begin, last_->end)),
                static_cast<std::int16_t>(index + match.length),
                static_cast<std::uint16_t>(match.offset)};
    ++last_;
  }

  /// Writes the batch, and returns how many bytes are covered. It keeps back a match that ends the
  /// batch, for the next one to grow over.
  [[gnu::always_inline]] std::size_t write(const Batch& batch, Items& shared_items) {
    const Entry last = *last_;
    const bool keeps_last = last.end >= static_cast<std::ptrdiff_t>(batch.size) &&
                            static_cast<std::size_t>(last.end) < batch.available;
    const std::uint8_t* const bytes = batch.bytes;
    const Entry* const end = last_ + (keeps_last ? 0 : 1);
    Items items = shared_items;  // A copy stays in registers.
    std::ptrdiff_t written = sentinel_->end;
    for (const Entry* next = sentinel_ + 1; next != end; ++next) {
      const Entry entry = *next;
      items.put_literals(bytes + written, static_cast<std::size_t>(entry.begin - written));
      items.put_match({static_cast<std::size_t>(entry.end - entry.begin), entry.offset});
      written = entry.end;
    }
    shared_items = items;
    last_ = sentinel_;
    sentinel_->end = 0;
    if (!keeps_last) return batch.finish(static_cast<std::size_t>(written), shared_items);

    shared_items.put_literals(bytes + written, static_cast<std::size_t>(last.begin - written));
    sentinel_->end = static_cast<std::int16_t>(last.begin - last.end);
    *++last_ = {sentinel_->end, 0, last.offset};
    return static_cast<std::size_t>(last.end);
  }

 private:
  static constexpr std::size_t word = sizeof(std::uint64_t);

  /// How many of the 8 bytes before `here` repeat those `offset` earlier.
  [[gnu::always_inline]] static std::size_t equal_before(const std::uint8_t* here,
                                                         std::size_t offset) {
    const auto difference = format::load<std::uint64_t>(here - word) ^
                            format::load<std::uint64_t>(here - word - offset);
    return static_cast<unsigned>(std::countr_zero(__builtin_bswap64(difference))) / 8;
  }

  /// How far back the match goes on. It may stop short within a word of the input's start.
  [[gnu::always_inline]] static std::size_t growth(const Batch& batch, std::size_t index,
                                                   Match match) {
    const std::uint8_t* here = batch.bytes + index;
    const std::size_t before_source = batch.position + index - match.offset;
    if (before_source < word) [[unlikely]] {
      return 0;
    }
    std::size_t count = equal_before(here, match.offset);
    if (count < word && match.length + word <= format::max_match) [[likely]] {
      return count;
    }
    const std::size_t spare = format::max_match - match.length;
    const std::size_t limit = std::min(spare, before_source - word);
    for (; count % word == 0 && count != 0 && count < limit; count += word) {
      const std::size_t equal = equal_before(here - count, match.offset);
      if (equal < word) return std::min(count + equal, spare);
    }
    return std::min(count, spare);
  }

  Entry* sentinel_;
  Entry* last_;
};

}  // namespace pglz::encode

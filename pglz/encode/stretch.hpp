// Feeds the input to the greedy parsers in stretches of about a kilobyte.
//
// The parsers compare and copy whole vectors, and never ask whether those fit the input. So a
// stretch must be followed by readable padding. For most stretches that is simply more input. The
// last few hundred bytes have none, so they are copied, with the window before them, to a buffer
// that does. Between stretches the staged items are written out, and the parser may change its way
// of scanning.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "encode/stream_writer.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"
#include "pglz/bytes.hpp"
#include "simd/compare.hpp"

namespace pglz::encode {

struct InputStretch {
  static constexpr std::size_t max_size = 1024;
  /// The first is short, so that the parsers soon know what kind of data a small value holds.
  static constexpr std::size_t first_size = 256;
  /// Tables take positions in multiples of this, and every stretch but the last is such a multiple.
  static constexpr std::size_t granule = 16;
  /// A match may start this many bytes past the last one of a stretch.
  static constexpr std::size_t overshoot = 3;
  /// How far a parser may read past `end`.
  static constexpr std::size_t padding = overshoot + format::max_match + simd::max_compare_width;
  /// How far it may read before `begin`, if the input starts that early: a match that grows
  /// backwards, its source, and a word before that.
  static constexpr std::size_t history =
      format::max_match + format::max_offset + sizeof(std::uint64_t);

  const std::uint8_t* begin;
  const std::uint8_t* end;        ///< Items start before this,
  const std::uint8_t* input_end;  ///< and end by this.
  /// The address that the input's first byte has, or would have if all of it had been copied.
  std::uintptr_t origin;

  [[nodiscard, gnu::always_inline]] std::size_t size() const {
    return static_cast<std::size_t>(end - begin);
  }

  [[nodiscard, gnu::always_inline]] std::size_t position_of(const std::uint8_t* byte) const {
    return reinterpret_cast<std::uintptr_t>(byte) - origin;
  }

  /// Writes what items haven't covered of the stretch as literals. Returns how many bytes are then
  /// covered.
  [[gnu::always_inline]] std::size_t finish(const std::uint8_t* covered, StagedItems& items) const {
    if (covered < end) items.put_literals(covered, static_cast<std::size_t>(end - covered));
    return static_cast<std::size_t>(std::max(covered, end) - begin);
  }
};

/// Measures the matches at one position of a stretch, in two steps, as most need only the first.
template <class Compare>
class MatchLengths {
 public:
  [[gnu::always_inline]] MatchLengths(const InputStretch& stretch, const std::uint8_t* here)
      : stretch_(stretch), here_(here) {
    assert(here >= stretch.begin && here < stretch.input_end &&
           here < stretch.end + InputStretch::overshoot);
  }

  /// The length up to the width of one comparison, which may run past the input's end.
  [[nodiscard, gnu::always_inline]] std::size_t estimate(std::size_t offset) const {
    assert(offset >= 1 && offset <= std::min(format::max_offset, stretch_.position_of(here_)));
    return Compare::equal_bytes(Compare::difference(here_, here_ - offset));
  }

  [[nodiscard, gnu::always_inline]] bool is_exact(std::size_t estimate) const {
    if (estimate >= Compare::width) [[unlikely]] {
      return false;
    }
    return here_ + estimate <= stretch_.input_end;
  }

  /// The true length.
  [[nodiscard, gnu::always_inline]] std::size_t refine(std::size_t offset,
                                                       std::size_t estimate) const {
    const auto room = static_cast<std::size_t>(stretch_.input_end - here_);
    const std::size_t limit = std::min(format::max_match, room);
    if (estimate < Compare::width) return std::min(estimate, limit);
    const std::uint8_t* source = here_ - offset;
#pragma GCC unroll 8
    for (std::size_t done = Compare::width; done < format::max_match; done += Compare::width) {
      const auto difference = Compare::difference(here_ + done, source + done);
      if (difference != 0) return std::min(done + Compare::equal_bytes(difference), limit);
    }
    return limit;
  }

 private:
  const InputStretch& stretch_;
  const std::uint8_t* here_;
};

inline constexpr std::size_t most_equal_before = sizeof(std::uint64_t) - 1;

/// How many of the bytes just before `here` repeat those `offset` earlier, up to that many.
[[gnu::always_inline]] inline std::size_t equal_before(const InputStretch& stretch,
                                                       const std::uint8_t* here,
                                                       std::size_t offset) {
  assert(offset <= stretch.position_of(here));
  if (const std::size_t before_source = stretch.position_of(here) - offset;
      before_source < sizeof(std::uint64_t)) [[unlikely]] {
    std::size_t count = 0;
    while (count < before_source && *(here - count - 1) == *(here - count - 1 - offset)) ++count;
    return count;
  }
  const std::uint8_t* const word = here - sizeof(std::uint64_t);
  const auto difference =
      format::load<std::uint64_t>(word) ^ format::load<std::uint64_t>(word - offset);
  // Counting the farthest byte as different spares a test for zero.
  return static_cast<unsigned>(std::countr_zero(__builtin_bswap64(difference | 1U))) / 8;
}

static_assert(InputStretch::max_size + InputStretch::overshoot + 2 * format::max_match <=
              StreamWriter::max_staged);

/// Room for a padded copy of the input's end, and of the history before it.
using TailCopy = std::array<std::uint8_t, InputStretch::history + InputStretch::granule +
                                              2 * InputStretch::padding>;

/// `parser.parse(stretch, items)` returns how many bytes it has covered: at least the stretch.
template <class Parser>
[[gnu::always_inline]] inline bool parse_in_stretches(ConstBytes input, Parser& parser,
                                                      StreamWriter& writer, TailCopy& tail) {
  for (std::size_t position = 0; position < input.size();) {
    const std::size_t left = input.size() - position;
    const std::uint8_t* begin = input.data() + position;
    std::size_t size = left;
    if (left >= InputStretch::granule + InputStretch::padding) {
      const std::size_t most = position == 0 ? InputStretch::first_size : InputStretch::max_size;
      size = std::min(most, left - InputStretch::padding) / InputStretch::granule *
             InputStretch::granule;
    } else {
      const std::size_t history = std::min(position, InputStretch::history);
      std::copy_n(begin - history, history + left, tail.data());
      std::fill_n(tail.data() + history + left, InputStretch::padding, 0);
      begin = tail.data() + history;
    }
    const InputStretch stretch{begin, begin + size, begin + left,
                               reinterpret_cast<std::uintptr_t>(begin) - position};
    StagedItems items = writer.items();
    position += parser.parse(stretch, items);
    if (!writer.commit(items)) return false;
  }
  return true;
}

}  // namespace pglz::encode

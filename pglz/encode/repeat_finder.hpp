// Walks through the input from one likely match to the next, for the levels fast and balanced.
//
// A hash table (repeat_table.hpp) remembers where each key of 3 or 4 bytes last occurred. The time
// goes less to the table than to mispredicted branches, above all the one that ends each run of
// literals. There are two ways to avoid it, and each stretch gets the one that would have suited
// those before it (scan_mode.hpp):
//
// - Dense, for short items, as in prose. Every position is entered first, in a loop without
//   branches, which leaves a bit mask of those that have a match. The scan then hops from match to
//   match by counting zero bits.
// - Sparse, for longer items, as in JSON and heap pages, where entering every position would take
//   longer than all the rest. The scan probes a few neighbouring positions at once, and so passes
//   most runs of literals in one step. If several have a match it takes the farthest: the key that
//   has been absent longest is the rarest, and the most likely to belong to a long match.
//
// A sparse scan must still enter some positions inside a long match. Otherwise the table would keep
// pointing at the first copy of a repeated block, until that left the window.
//
// A match of the greatest length is probably part of a longer repeat, so its offset is tried again
// straight after it. Repeats that the table can't see at all are left to window_search.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "encode/repeat_table.hpp"
#include "encode/scan_mode.hpp"
#include "encode/stretch.hpp"
#include "encode/window_search.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

struct RepeatFinderTables {
  HashSlots slots;
  /// What RepeatTable::enter() returned for each position of the stretch.
  std::array<std::uint32_t, InputStretch::max_size> offsets;
  /// A bit for each of those: whether it is valid. Ones follow the last.
  std::array<std::uint8_t, InputStretch::max_size / 8 + sizeof(std::uint64_t)> valid;
};

struct FinderSettings {
  std::size_t key_size;
  /// The size of a second key, for data with so few letters that the first tells nothing.
  std::size_t long_key_size;
  /// Where items are shorter than this on average, the scan is dense.
  std::size_t dense_item_length;
  /// A sparse scan probes this many positions at once,
  std::size_t probe_width;
  /// and also enters this many at the end of each match,
  std::size_t entered_at_end;
  /// and one in this many inside a long match.
  std::size_t inner_spacing;
};

template <class Compare, FinderSettings Settings>
class RepeatFinder {
 public:
  RepeatFinder(RepeatFinderTables& tables, std::size_t input_size)
      : table_(tables.slots, input_size), tables_(tables) {}

  /// Calls `sink.take(stretch, here, offset)` where the byte at `here` is likely to be part of a
  /// match with that offset. That returns the offset that it has taken and the length from `here`
  /// on, which is 0 if it has taken nothing.
  template <class Sink>
  [[gnu::always_inline]] void scan(const InputStretch& stretch, Sink& sink) {
    const bool dense = mode_.is_dense();
    misses_ = dense ? enter_all(stretch) : 0;
    const std::uint8_t* here = stretch.begin;
    if (mode_.skip_mask() != 0 && open_repeat_.offset == 0) here = skim(stretch, here);
    while (here < stretch.end) {
      const std::size_t position = stretch.position_of(here);
      if (open_repeat_.offset != 0) {
        here = follow(stretch, here, dense, sink);
      } else if (position >= window_.due()) {
        open_repeat_ = {0, window_.search(stretch, here)};
      } else {
        const std::uint8_t* const stop =
            here + std::min<std::size_t>(stretch.end - here, window_.due() - position);
        here = dense ? hop(stretch, here, stop, sink) : probe(stretch, here, stop, sink);
      }
    }
  }

  /// Tells how many items the last stretch made of how many bytes.
  [[gnu::always_inline]] void adapt(const InputStretch& stretch, std::size_t items,
                                    std::size_t bytes) {
    const StretchOutcome outcome{bytes, items, misses_};
    mode_.adapt(outcome);
    if (outcome.is_saturated())
      window_.note_saturation(stretch.position_of(stretch.begin) + bytes, items);
  }

 private:
  /// A load yields at least this many bits of `valid`.
  static constexpr std::size_t bits_per_load = 56;
  /// A match is long from here on, and positions inside it are entered in blocks of this size.
  static constexpr std::size_t long_match = 32;
  /// A match of this length may have been cut short, given that it may also have grown backwards.
  static constexpr std::size_t open_match = format::max_match - most_equal_before;
  /// When a repeat of this length ends, the window is searched for its resumption.
  static constexpr std::size_t resumable_length = 256;

  static_assert(Settings.probe_width <= Settings.key_size,
                "every key must hold the last position probed");
  static_assert(Settings.probe_width - 1 <= InputStretch::overshoot);

  template <std::size_t KeySize = Settings.key_size>
  [[gnu::always_inline]] static std::uint32_t enter(RepeatTable table, const InputStretch& stretch,
                                                    const std::uint8_t* here) {
    return table.enter<KeySize>(here, stretch.position_of(here));
  }

  // The loops below copy what they use into local variables, which then stay in registers.

  /// Fills `offsets` and `valid`, and returns how many positions have no match.
  [[gnu::noinline]] std::size_t enter_all(const InputStretch& shared_stretch) const {
    const InputStretch stretch = shared_stretch;
    const RepeatTable table = table_;
    RepeatFinderTables& tables = tables_;
    assert(stretch.size() <= InputStretch::max_size);
    std::size_t end = 0;
    for (; end < stretch.size(); end += InputStretch::granule) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < InputStretch::granule; ++i) {
        tables.offsets[end + i] = enter(table, stretch, stretch.begin + end + i);
      }
    }
    const std::size_t valid_size = end / 8;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < valid_size; ++i) {
      tables.valid[i] = Compare::in_range(&tables.offsets[8 * i], format::max_offset);
    }
    format::store(&tables.valid[valid_size], UINT64_MAX);

    // Data that needs the long key has so few short ones that both fit one table.
    if (mode_.needs_long_key()) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < end; ++i) {
        const std::uint32_t offset =
            enter<Settings.long_key_size>(table, stretch, stretch.begin + i);
        tables.offsets[i] = offset - 1 < format::max_offset ? offset : tables.offsets[i];
      }
    }

    std::size_t misses = 0;
    for (std::size_t i = 0; i < valid_size; i += sizeof(std::uint64_t)) {
      misses += std::popcount(~format::load<std::uint64_t>(&tables.valid[i]));
    }
    return misses;
  }

  /// The dense scan. Returns where it has got to: `stop` or beyond, unless a repeat is open.
  template <class Sink>
  [[gnu::noinline]] const std::uint8_t* hop(const InputStretch& shared_stretch,
                                            const std::uint8_t* here, const std::uint8_t* stop,
                                            Sink& shared_sink) {
    const InputStretch stretch = shared_stretch;
    Sink sink = shared_sink;
    const RepeatFinderTables& tables = tables_;
    const auto valid_from = [&tables](std::size_t from) __attribute__((always_inline)) {
      return format::load<std::uint64_t>(&tables.valid[from / 8]) >> from % 8;
    };
    auto index = static_cast<std::size_t>(here - stretch.begin);
    auto end = static_cast<std::size_t>(stop - stretch.begin);
    while (index < end) {
      std::uint64_t valid = valid_from(index);
      if (valid == 0) index += bits_per_load;
      while (valid != 0) {
        index += static_cast<unsigned>(std::countr_zero(valid));
        if (index >= end) break;
        valid = valid_from(index);  // Here, so that the load doesn't wait for the length.
        const Match match = sink.take(stretch, stretch.begin + index, tables.offsets[index]);
        if (match.length - 1 >= bits_per_load) [[unlikely]] {
          index += std::max<std::size_t>(match.length, 1);
          if (match.length >= open_match) {
            open_repeat_ = match;
            end = index;
          }
          break;
        }
        valid >>= match.length;
        index += match.length;
      }
    }
    shared_sink = sink;
    return stretch.begin + index;
  }

  /// The sparse scan. Returns as hop() does.
  template <class Sink>
  [[gnu::noinline]] const std::uint8_t* probe(const InputStretch& shared_stretch,
                                              const std::uint8_t* here, const std::uint8_t* stop,
                                              Sink& shared_sink) {
    constexpr std::size_t width = Settings.probe_width;
    const InputStretch stretch = shared_stretch;
    if (stretch.input_end - here < static_cast<std::ptrdiff_t>(width)) return stop;
    Sink sink = shared_sink;
    const RepeatTable table = table_;
    const std::uint8_t* const end = std::min(stop, stretch.input_end - (width - 1));
    std::size_t misses = 0;
    while (here < end) {
      // How far a source lies from the window's far edge. Without a match it is out of range.
      std::uint32_t margin = UINT32_MAX;
      const std::size_t position = stretch.position_of(here);
#pragma GCC unroll 4
      for (std::size_t i = 0; i < width; ++i) {
        margin = std::min<std::uint32_t>(
            margin, format::max_offset - table.enter<Settings.key_size>(here + i, position + i));
        if (i == 0) misses += margin >= format::max_offset ? 1 : 0;
      }
      if (margin >= format::max_offset) [[unlikely]] {
        here += width;
        continue;
      }
      here += width - 1;  // This byte is in all the keys, so it doesn't matter which has won.
      const Match match = sink.take(stretch, here, format::max_offset - margin);
      if (match.length - 1 >= long_match - 1) [[unlikely]] {
        if (match.length == 0) {
          ++here;
          continue;
        }
        enter_inside(table, stretch, here, match);
        if (match.length >= open_match) {
          open_repeat_ = match;
          stop = here += match.length;
          break;
        }
      }
      here += match.length;
#pragma GCC unroll 4
      for (std::size_t back = Settings.entered_at_end; back > 0; --back)
        enter(table, stretch, here - back);
    }
    misses_ += misses;
    shared_sink = sink;
    return std::max(here, stop);
  }

  /// Skips through data that has had no match for kilobytes. Returns the stretch's end, or the
  /// place of the first likely match, which is left open.
  [[gnu::noinline]] const std::uint8_t* skim(const InputStretch& shared_stretch,
                                             const std::uint8_t* here) {
    const InputStretch stretch = shared_stretch;
    const RepeatTable table = table_;
    const std::size_t skip_mask = mode_.skip_mask();
    // Skips that depend on the data soon land on the same bytes in each copy of a block.
    for (; here < stretch.end; here += 1 + (*here & skip_mask)) {
      const std::uint32_t offset = enter(table, stretch, here);
      if (offset - 1 < format::max_offset) {
        open_repeat_ = {0, offset};
        return here;
      }
    }
    misses_ = stretch.size();
    return stretch.end;
  }

  /// Takes matches at the open repeat's offset, until it or the stretch ends. Returns that place.
  template <class Sink>
  [[gnu::noinline]] const std::uint8_t* follow(const InputStretch& shared_stretch,
                                               const std::uint8_t* here, bool dense,
                                               Sink& shared_sink) {
    const InputStretch stretch = shared_stretch;
    Sink sink = shared_sink;
    const RepeatTable table = table_;
    Match repeat = open_repeat_;
    while (here < stretch.end) {
      const Match match = sink.take(stretch, here, repeat.offset);
      if (!dense) enter_inside(table, stretch, here, match);
      here += match.length;
      repeat.length += match.length;
      if (match.length < open_match) {
        window_.note_repeat(stretch.position_of(here), repeat.offset,
                            repeat.length >= resumable_length);
        repeat = {};
        break;
      }
      repeat.offset = match.offset;
    }
    open_repeat_ = repeat;
    shared_sink = sink;
    return here;
  }

  [[gnu::always_inline]] static void enter_inside(RepeatTable table, const InputStretch& stretch,
                                                  const std::uint8_t* here, Match match) {
    if (match.offset < long_match) return;  // A run: its keys come again as soon as it does.
    for (std::size_t block = 0; block + long_match <= match.length; block += long_match) {
#pragma GCC unroll 8
      for (std::size_t i = Settings.inner_spacing / 2; i < long_match;
           i += Settings.inner_spacing) {
        enter(table, stretch, here + block + i);
      }
    }
  }

  RepeatTable table_;
  RepeatFinderTables& tables_;
  ScanMode mode_{Settings.dense_item_length};
  WindowSearch window_;
  Match open_repeat_;  ///< The repeat that is being followed, so far. Offset 0 if there is none.
  std::size_t misses_ = 0;  ///< In this stretch.
};

}  // namespace pglz::encode

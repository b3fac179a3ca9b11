// Level::balanced: the longest of three candidates, which then grows backwards over the items
// before it. That recovers most of what a deep or lazy search would find.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/greedy.hpp"
#include "encode/repeat_table.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

template <class Compare>
class BalancedParser {
 public:
  BalancedParser(BalancedTables& tables, std::size_t input_size)
      : short_table_(tables.short_slots, input_size),
        long_shift_(clear_slots(tables.long_slots, input_size)),
        tables_(tables) {
    tables_.matches[0] = {INT16_MIN, INT16_MIN, 0};
  }

  std::size_t parse(const Batch& batch, Items& items) {
    PendingMatch* const first = &tables_.matches[1];
    PendingMatch* last = carried_ ? first : first - 1;
    const std::ptrdiff_t floor = carried_ ? first->begin : 0;
    tables_.matches[0].end = static_cast<std::int16_t>(floor);

    const std::size_t batch_end = Batch::whole_granules(batch.size);
    std::size_t index = 0;
    for (std::size_t begin = 0; begin < batch_end;) {
      const std::size_t end = std::min(begin + stretch_, batch_end);
      enter(batch, begin, end);
      index = walk(batch, std::max(index, begin), std::min(end, batch.size), last);
      begin = std::max(end, index / Batch::granule * Batch::granule);
    }
    const std::size_t covered = std::max(index, batch.size);
    const auto count = static_cast<std::size_t>(last + 1 - first);
    const bool repetitive = (count * long_match_spacing < covered);
    stretch_ = repetitive ? 2 * Batch::granule : Batch::max_size;

    // The next batch may still take over a match that ends this one.
    carried_ = last->end == static_cast<std::ptrdiff_t>(covered) && covered < batch.available;
    Items local_items = items;
    std::ptrdiff_t written = floor;
    for (const PendingMatch* match = first; match <= last; ++match) {
      local_items.put_literals(batch.bytes + written,
                               static_cast<std::size_t>(match->begin - written));
      written = match->end;
      if (match == last && carried_) break;
      local_items.put_match({static_cast<std::size_t>(match->end - match->begin), match->offset});
    }
    items = local_items;
    batch.finish(static_cast<std::size_t>(written), items);
    if (carried_) *first = {static_cast<std::int16_t>(last->begin - last->end), 0, last->offset};
    return covered;
  }

 private:
  static constexpr std::size_t long_key_size = 6;
  static constexpr std::size_t long_match_spacing = 40;
  static constexpr std::ptrdiff_t max_short_match = format::min_long_match - 1;

  [[gnu::noinline]] void enter(Batch batch, std::size_t begin, std::size_t end) {
    auto short_table = short_table_;
    short_table.template enter_all<Compare>(batch, begin, end, tables_.repeats);

    std::uint32_t* const slots = tables_.long_slots.data();
    std::uint32_t* const pairs = tables_.long_pairs.data();
    const unsigned shift = long_shift_;
    for (std::size_t first = begin; first < end; first += Batch::granule) {
      const auto position = static_cast<std::uint32_t>((batch.position + first) & 0x0fff);
#pragma GCC unroll 16
      for (std::uint32_t i = 0; i < Batch::granule; ++i) {
        constexpr std::uint64_t multiplier = hash_multiplier << 8 * (8 - long_key_size);
        const auto key = format::load<std::uint64_t>(batch.bytes + first + i);
        std::uint32_t& slot = slots[key * multiplier >> shift];
        pairs[first + i] = slot;
        slot = (slot << 16U) + position + i;
      }
    }
  }

  [[gnu::noinline]] std::size_t walk(Batch batch, std::size_t index, std::size_t end,
                                     PendingMatch*& last_match) const {
    const BalancedTables& tables = tables_;
    PendingMatch* last = last_match;
    std::size_t covered = index;
    for (std::uint64_t bits = 0; tables.repeats.seek(index, end, bits);) {
      const std::size_t position = batch.position + index;
      const std::size_t short_offset = tables.repeats.gaps[index] + 1;
      const std::uint32_t pair = tables.long_pairs[index];
      const auto rate = [&](std::size_t offset) __attribute__((always_inline)) {
        return measure<Compare>(batch, index, offset) << 12U | offset;
      };
      const auto offset_of = [&](std::uint32_t earlier) __attribute__((always_inline)) {
        return std::max<std::size_t>((position - earlier) & 0xfff, 1);
      };
      const std::size_t best = std::max(
          rate(short_offset), std::max(rate(offset_of(pair)), rate(offset_of(pair >> 16U))));
      const std::size_t length = best >> 12U;
      if (length < format::min_match) [[unlikely]] {
        ++index;
        bits = 0;
        continue;
      }
      last = append(batch, index, {length, best & 0xfff}, last);
      bits = tables.repeats.bits_after(index, length);
      covered = index += length;
    }
    last_match = last;
    return covered;
  }

  /// How many of the 8 bytes before `here` repeat those `offset` earlier.
  [[gnu::always_inline]] static std::size_t equal_before(const std::uint8_t* here,
                                                         std::size_t offset) {
    const auto difference = format::load<std::uint64_t, std::endian::big>(here - 8) ^
                            format::load<std::uint64_t, std::endian::big>(here - 8 - offset);
    return static_cast<unsigned>(std::countr_zero(difference)) / 8;
  }

  [[gnu::always_inline]] static PendingMatch* append(const Batch& batch, std::size_t index,
                                                     Match match, PendingMatch* last) {
    const std::uint8_t* here = batch.bytes + index;
    const std::size_t before_source = batch.position + index - match.offset;
    std::size_t growth = 0;
    if (before_source >= 8) [[likely]] {
      growth = equal_before(here, match.offset);
      if (growth == 8 || match.length > format::max_match - 8) [[unlikely]] {
        const std::size_t limit = std::min(format::max_match - match.length, before_source - 8);
        for (std::size_t step = growth; step == 8 && growth < limit; growth += step) {
          step = equal_before(here - growth, match.offset);
        }
        growth = std::min(growth, format::max_match - match.length);
      }
    }
    const auto end = static_cast<std::ptrdiff_t>(index + match.length);
    const auto begin = static_cast<std::ptrdiff_t>(index - growth);
    // A match that would keep at most one byte is cheaper as a literal.
    while (begin <= last->begin + 1) [[unlikely]]-- last;
    const std::ptrdiff_t short_end = last->begin + max_short_match;
    if (last->end > short_end && begin <= short_end) [[unlikely]] {
      last->end = static_cast<std::int16_t>(short_end);
    }
    last[1] = {static_cast<std::int16_t>(std::max<std::ptrdiff_t>(begin, last->end)),
               static_cast<std::int16_t>(end), static_cast<std::uint16_t>(match.offset)};
    return last + 1;
  }

  RepeatTable<format::min_match> short_table_;
  unsigned long_shift_;
  BalancedTables& tables_;
  std::size_t stretch_ = Batch::max_size;
  bool carried_ = false;
};

}  // namespace pglz::encode

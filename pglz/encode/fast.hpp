// Level::fast: one candidate at a time, written as soon as it is measured.
//
// The finder (repeat_finder.hpp) names a byte that is likely to lie in a match, and an offset. One
// vector comparison measures the match forwards from there, and one word backwards, over literals
// that haven't been written yet. Growing backwards recovers the start of a match that the table saw
// late: because of a hash collision, because its source was only partly entered, or because a later
// probe won. Neither step needs a branch unless the match is long.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>

#include "encode/greedy.hpp"
#include "encode/repeat_finder.hpp"
#include "encode/stretch.hpp"

namespace pglz::encode {

template <class Compare>
class FastParser {
 public:
  FastParser(FastTables& tables, std::size_t input_size) : finder_(tables.finder, input_size) {}

  std::size_t parse(const InputStretch& stretch, StagedItems& items) {
    MatchWriter writer{items, stretch.begin};
    finder_.scan(stretch, writer);
    const std::size_t covered = stretch.finish(writer.covered, writer.items);
    finder_.adapt(stretch, writer.items.count_since(items), covered);
    items = writer.items;
    return covered;
  }

 private:
  static constexpr FinderSettings settings{.key_size = 4,
                                           .long_key_size = 6,
                                           .dense_item_length = 3,
                                           .probe_width = 4,
                                           .entered_at_end = 0,
                                           .inner_spacing = 11};

  struct MatchWriter {
    StagedItems items;
    const std::uint8_t* covered;

    [[gnu::always_inline]] Match take(const InputStretch& stretch, const std::uint8_t* here,
                                      std::size_t offset) {
      assert(here >= covered);
      const MatchLengths<Compare> lengths(stretch, here);
      std::size_t length = lengths.estimate(offset);
      const auto literals = static_cast<std::size_t>(here - covered);
      const std::size_t growth = std::min(equal_before(stretch, here, offset), literals);
      if (!lengths.is_exact(length)) [[unlikely]] {
        length = std::min(lengths.refine(offset, length), format::max_match - growth);
      }
      if (length + growth < format::min_match) [[unlikely]] {
        return {};
      }
      items.put_literals(covered, literals - growth);
      items.put_match({length + growth, offset});
      covered = here + length;
      return {length, offset};
    }
  };

  RepeatFinder<Compare, settings> finder_;
};

}  // namespace pglz::encode

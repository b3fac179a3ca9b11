// Level::fast: one candidate for each position, taken if it matches.
#pragma once

#include <cstddef>

#include "encode/batch.hpp"
#include "encode/greedy.hpp"
#include "encode/scanner.hpp"

namespace pglz::encode {

template <class Compare>
class FastParser {
 public:
  FastParser(FastTables& tables, std::size_t input_size) : scanner_(tables.scanner, input_size) {}

  std::size_t parse(const Batch& batch, Items& items) {
    Taker taker{items};
    scanner_.scan(batch, taker);
    const std::size_t covered = batch.finish(taker.covered, taker.items);
    scanner_.adapt(taker.items.count_since(items), covered);
    items = taker.items;
    return covered;
  }

 private:
  static constexpr ScanSettings settings{
      .key_size = 4, .dense_item_length = 4, .entered_at_end = 2};

  struct Taker {
    Items items;
    std::size_t covered = 0;

    [[gnu::always_inline]] std::size_t take(const Batch& batch, std::size_t index,
                                            std::size_t offset) {
      const Ruler<Compare> ruler(batch, index);
      std::size_t length = ruler.estimate(offset);
      if (!ruler.is_exact(length)) [[unlikely]] {
        length = ruler.refine(offset, length);
      }
      if (length < format::min_match) [[unlikely]] {
        return 0;
      }
      // A hash collision often hides a match's first byte. Take that back from the literals.
      std::size_t growth = 0;
      if (batch.position + index > offset && length < format::max_match) [[likely]] {
        const std::uint8_t* const before = batch.bytes + index - 1;
        growth = std::size_t{index > covered} & std::size_t{*before == *(before - offset)};
      }
      items.put_literals(batch.bytes + covered, index - growth - covered);
      items.put_match({length + growth, offset});
      covered = index + length;
      return length;
    }
  };

  Scanner<Compare, settings> scanner_;
};

}  // namespace pglz::encode

// Level::fast: one candidate for each position, taken if it matches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/greedy.hpp"
#include "encode/repeat_table.hpp"

namespace pglz::encode {

/// Each batch is parsed in the way that would have suited the one before it.
template <class Compare>
class FastParser {
 public:
  FastParser(FastTables& tables, std::size_t input_size)
      : table_(tables.slots, input_size), repeats_(tables.repeats) {}

  std::size_t parse(const Batch& batch, Items& items) {
    const Items start = items;
    const std::size_t covered = dense_ ? parse_dense(batch, items) : parse_sparse(batch, items);
    const std::size_t count = items.count_since(start);
    barren_batches_ = count == covered ? barren_batches_ + 1 : 0;
    dense_ = count * dense_item_length > covered && barren_batches_ < barren_batches_per_stride;
    return covered;
  }

 private:
  static constexpr std::size_t key_size = 4;
  /// Where items are shorter than this on average, mispredicted branches cost more than entering
  /// every position does.
  static constexpr std::size_t dense_item_length = 4;
  /// In data without any match, the search skips one more byte after this many batches.
  static constexpr std::size_t barren_batches_per_stride = 2;
  static constexpr std::size_t max_stride = 16;

  /// Enters every position first. The walk from match to match then needs no unpredictable branch.
  [[gnu::noinline]] std::size_t parse_dense(Batch batch, Items& all_items) {
    Items items = all_items;
    Repeats& repeats = repeats_;
    auto table = table_;
    table.template enter_all<Compare>(batch, 0, Batch::whole_granules(batch.size), repeats);

    std::size_t covered = 0;
    std::size_t index = 0;
    for (std::uint64_t bits = 0; repeats.seek(index, batch.size, bits);) {
      const std::size_t offset = repeats.gaps[index] + 1;
      const std::size_t length = measure<Compare>(batch, index, offset);
      if (length < key_size) [[unlikely]] {
        ++index;
        bits = 0;
        continue;
      }
      items.put_literals(batch.bytes + covered, index - covered);
      items.put_match({length, offset});
      bits = repeats.bits_after(index, length);
      covered = index += length;
    }
    all_items = items;
    return batch.finish(covered, all_items);
  }

  /// Enters only the positions that it searches, and the edges of each match.
  [[gnu::noinline]] std::size_t parse_sparse(Batch batch, Items& all_items) {
    Items items = all_items;
    auto table = table_;
    const auto enter = [&](std::size_t index) {
      return table.enter(batch.bytes + index, batch.position + index);
    };
    std::size_t stride = std::min(1 + barren_batches_ / barren_batches_per_stride, max_stride);
    std::size_t covered = 0;
    for (std::size_t index = 0; index < batch.size;) {
      const std::size_t gap = enter(index);
      const std::size_t length =
          gap < format::max_offset ? measure<Compare>(batch, index, gap + 1) : 0;
      if (length < key_size) {
        index += stride;
        continue;
      }
      items.put_literals(batch.bytes + covered, index - covered);
      items.put_match({length, gap + 1});
      enter(index + 1);
      covered = index += length;
      enter(index - 2);
      enter(index - 1);
      stride = 1;
    }
    all_items = items;
    return batch.finish(covered, all_items);
  }

  RepeatTable<key_size> table_;
  Repeats& repeats_;
  bool dense_ = true;
  std::size_t barren_batches_ = 0;  ///< How many in a row have had no match.
};

}  // namespace pglz::encode

// Walks through a batch from one likely match to the next, for both greedy levels.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/repeat_table.hpp"
#include "format/format.hpp"
#include "format/memory.hpp"

namespace pglz::encode {

struct ScannerTables {
  HashSlots slots;
  /// What RepeatTable::enter() returned for each position of the batch.
  std::array<std::uint32_t, Batch::max_size> offsets;
  /// A bit for each of those: whether it is valid. Ones follow the last.
  std::array<std::uint8_t, Batch::max_size / 8 + sizeof(std::uint64_t)> valid;
};

struct ScanSettings {
  std::size_t key_size;
  /// Where items are shorter than this on average, every position is entered.
  std::size_t dense_item_length;
  /// Elsewhere, this many at the end of each match are.
  std::size_t entered_at_end;
};

/// There are two ways to scan, and each batch gets the one that would have suited those before it.
template <class Compare, ScanSettings Settings>
class Scanner {
 public:
  Scanner(ScannerTables& tables, std::size_t input_size)
      : table_(tables.slots, input_size), tables_(tables) {}

  /// Calls `taker.take(batch, index, offset)` at each likely match. That returns the length that it
  /// has taken, or 0.
  template <class Taker>
  [[gnu::always_inline]] void scan(const Batch& batch, Taker& taker) const {
    if (dense_) {
      enter_all(batch);
      scan_dense(batch, taker);
    } else {
      scan_sparse(batch, taker);
    }
  }

  /// Tells how many items the last batch made of how many bytes.
  [[gnu::always_inline]] void adapt(std::size_t items, std::size_t bytes) {
    barren_batches_ = items == bytes ? barren_batches_ + 1 : 0;
    recent_items_ += items - recent_items_ / 4;
    recent_bytes_ += bytes - recent_bytes_ / 4;
    dense_ = recent_items_ * Settings.dense_item_length > recent_bytes_ &&
             barren_batches_ < barren_batches_per_stride;
  }

 private:
  /// In data without any match, the search skips one more byte after this many batches.
  static constexpr std::size_t barren_batches_per_stride = 2;
  static constexpr std::size_t max_stride = 16;
  /// A load yields at least this many bits of `valid`.
  static constexpr std::size_t bits_per_load = 56;

  [[gnu::noinline]] void enter_all(Batch batch) const {
    const auto table = table_;
    ScannerTables& tables = tables_;
    std::size_t end = 0;
    for (; end < batch.size; end += Batch::granule) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Batch::granule; ++i) {
        tables.offsets[end + i] = table.enter(batch.bytes + end + i, batch.position + end + i);
      }
    }
    const std::size_t valid_size = end / 8;
#pragma GCC unroll 2
    for (std::size_t i = 0; i < valid_size; ++i) {
      tables.valid[i] = Compare::in_range(&tables.offsets[8 * i], format::max_offset);
    }
    format::store(&tables.valid[valid_size], UINT64_MAX);
  }

  /// With every position entered beforehand, literals are skipped without a branch.
  template <class Taker>
  [[gnu::noinline]] void scan_dense(Batch batch, Taker& shared_taker) const {
    Taker taker = shared_taker;  // A copy stays in registers.
    const ScannerTables& tables = tables_;
    const auto valid_from = [&tables](std::size_t index) __attribute__((always_inline)) {
      return format::load<std::uint64_t>(&tables.valid[index / 8]) >> index % 8;
    };
    for (std::size_t index = 0; index < batch.size;) {
      std::uint64_t valid = valid_from(index);
      if (valid == 0) index += bits_per_load;
      while (valid != 0) {
        index += static_cast<unsigned>(std::countr_zero(valid));
        if (index >= batch.size) break;
        valid = valid_from(index);  // Here, so that the load doesn't wait for the length.
        const std::size_t length = taker.take(batch, index, tables.offsets[index]);
        if (length - 1 >= bits_per_load) [[unlikely]] {
          index += std::max<std::size_t>(length, 1);
          break;
        }
        valid >>= length;
        index += length;
      }
    }
    shared_taker = taker;
  }

  /// Enters only the positions that it searches, and the edges of each match.
  template <class Taker>
  [[gnu::noinline]] void scan_sparse(Batch batch, Taker& shared_taker) const {
    Taker taker = shared_taker;
    const auto table = table_;
    const auto enter = [&](std::size_t index) __attribute__((always_inline)) {
      return table.enter(batch.bytes + index, batch.position + index);
    };
    std::size_t stride = std::min(1 + barren_batches_ / barren_batches_per_stride, max_stride);
    for (std::size_t index = 0; index < batch.size;) {
      const std::uint32_t offset = enter(index);
      const std::size_t length =
          offset - 1 < format::max_offset ? taker.take(batch, index, offset) : 0;
      if (length == 0) {
        // Strides alone find only offsets that are their multiples; a few single steps find any.
        index += index < max_stride ? 1 : stride;
        continue;
      }
      enter(index + 1);
      index += length;
      for (std::size_t back = Settings.entered_at_end; back > 0; --back) enter(index - back);
      stride = 1;
    }
    shared_taker = taker;
  }

  RepeatTable<Settings.key_size> table_;
  ScannerTables& tables_;
  bool dense_ = false;
  std::size_t recent_items_ = 0;  ///< Both sums lose a quarter with each batch.
  std::size_t recent_bytes_ = 0;
  std::size_t barren_batches_ = 0;  ///< How many in a row have had no match.
};

}  // namespace pglz::encode

// The working memory and the kernels of the two greedy levels, fast and balanced.
#pragma once

#include <array>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/repeat_table.hpp"
#include "encode/stream_writer.hpp"

namespace pglz::encode {

struct FastTables {
  HashSlots slots;
  Repeats repeats;
  TailCopy tail;
};

/// A match that a later one may still shorten or replace. It counts from the start of its batch.
struct PendingMatch {
  std::int16_t begin;
  std::int16_t end;
  std::uint16_t offset;
};

struct BalancedTables {
  HashSlots short_slots;
  HashSlots long_slots;  ///< Each holds its two latest positions, in 16 bits each.
  Repeats repeats;
  std::array<std::uint32_t, Batch::max_size> long_pairs;  ///< What each position's slot held.
  /// A sentinel, the match carried over from the last batch, and those of this one.
  std::array<PendingMatch, 2 + Batch::max_size / format::min_match + 1> matches;
  TailCopy tail;
};

/// Each function returns false if the stream doesn't fit. All kernels write the same items.
struct GreedyKernel {
  bool (*fast)(ConstBytes input, StreamWriter& writer, FastTables& tables);
  bool (*balanced)(ConstBytes input, StreamWriter& writer, BalancedTables& tables);
};

const GreedyKernel& active_greedy_kernel();

}  // namespace pglz::encode

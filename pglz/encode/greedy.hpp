// The working memory and the kernels of the two greedy levels, fast and balanced.
#pragma once

#include <array>
#include <cstdint>

#include "encode/pending_matches.hpp"
#include "encode/repeat_finder.hpp"
#include "encode/stream_writer.hpp"
#include "encode/stretch.hpp"

namespace pglz::encode {

struct FastTables {
  RepeatFinderTables finder;
  TailCopy tail;
};

struct BalancedTables {
  RepeatFinderTables finder;
  std::array<std::uint64_t, 2048> buckets;
  PendingMatches::Storage matches;
  TailCopy tail;
};

/// Each function returns false if the stream doesn't fit. All kernels write the same items.
struct GreedyKernel {
  bool (*fast)(ConstBytes input, StreamWriter& writer, FastTables& tables);
  bool (*balanced)(ConstBytes input, StreamWriter& writer, BalancedTables& tables);
};

const GreedyKernel& active_greedy_kernel();

}  // namespace pglz::encode

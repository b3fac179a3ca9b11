// The working memory and the kernels of the two greedy levels, fast and balanced.
#pragma once

#include <array>
#include <cstdint>

#include "encode/batch.hpp"
#include "encode/pending_matches.hpp"
#include "encode/scanner.hpp"
#include "encode/stream_writer.hpp"

namespace pglz::encode {

struct FastTables {
  ScannerTables scanner;
  TailCopy tail;
};

struct BalancedTables {
  ScannerTables scanner;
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

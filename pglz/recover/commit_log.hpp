// How each transaction ended, from a copy of pg_xact.
#pragma once

#include <array>
#include <cstdint>

#include "heap/fate.hpp"
#include "recover/files.hpp"

namespace pglz::recover {

class CommitLog {
 public:
  // Not defaulted, which would let `{}` zero the cache.
  CommitLog() {}  // NOLINT(modernize-use-equals-default)

  /// Until this has succeeded, every fate is unknown.
  Result open(const char* folder);

  /// `page_size` is that of the server. A file that is missing or short leaves the fate unknown.
  heap::Fate look_up(std::uint32_t transaction, std::size_t page_size);

  /// The errno of a read that failed for another reason, or 0, and the file that was read last.
  int error = 0;
  Path file{};

 private:
  /// No server's page is smaller, so a piece never spans two files.
  static constexpr std::size_t piece_size = heap::min_page_size;

  struct Piece {
    std::uint32_t number = UINT32_MAX;
    /// How much of it the log has.
    std::uint32_t size = 0;
  };

  Path folder_{};
  /// A piece's number chooses its slot. Together they hold two million transactions.
  std::array<Piece, 512> pieces_{};
  std::array<std::array<std::uint8_t, piece_size>, 512> bytes_;
};

}  // namespace pglz::recover

// Putting any number of rows in order, in bounded memory.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

#include "formats/dump.hpp"
#include "io/spool.hpp"

namespace pglz::cli {

/// An external merge sort by chunk_id, then chunk_seq. Each batch of rows is sorted in memory and
/// becomes a run in one temporary file, so the disk is written and read in large pieces whatever
/// the order of the rows. A dump of one batch never touches it.
class RowSorter {
 public:
  /// The temporary file goes in `folder`.
  explicit RowSorter(const Folder& folder) : runs_({folder.path}) {}

  void add(const Row& row);

  /// Passes on all the rows. Call it once, after the last add().
  void drain(const std::function<void(const Row&)>& take);

 private:
  struct Key {
    std::uint64_t id;
    std::uint32_t number;
    /// Where the row is: an offset in the batch, or the number of a run.
    std::uint32_t place;

    friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
  };

  void spill();
  void merge(const std::function<void(const Row&)>& take);

  Buffer batch_;
  std::vector<Key> keys_;
  Spool runs_;
  /// Where each run starts, and where the last one ends.
  std::vector<std::uint64_t> bounds_{0};
};

}  // namespace pglz::cli

// One value's rows, gathered from a dump or from a table's files.
#pragma once

#include <cstdint>
#include <string>

#include "failure.hpp"
#include "formats/dump.hpp"
#include "io/spool.hpp"
#include "pglz/recover.hpp"

namespace pglz::cli {

/// A value that lies in its row has no chunk_id. This one sorts after them all, by its place.
std::uint64_t inline_id(std::uint32_t page, std::size_t item, std::size_t column);
/// The chunk_id, or row-PAGE-ITEM-COLUMN.
std::string value_name(std::uint64_t id);

/// The row that holds a value, or its pointer.
struct Owner {
  std::string datum;
  /// Its ctid, column and key, as the report has them.
  std::string origin;
  bool is_jsonb;
};

/// Pass the result of all that reads its chunks to check().
class JoinedValue : public Callbacks {
 public:
  /// `pages` reads the chunks that lie on a page.
  JoinedValue(std::uint64_t value_id, std::size_t chunk_size, const Folder& folder,
              const ReadAt& pages);

  void add(const Row& row);

  const std::uint64_t id;
  recover::ChunkSet chunks;
  recover::ValueState state;
  /// Of the rows that point to it, the liveliest.
  std::optional<Owner> owner;
  /// The transaction that wrote its chunks, or 0.
  std::uint32_t writer = 0;
  /// The dump has a row of it without a chunk_seq.
  bool has_unreadable_row = false;
  bool last_row_may_be_cut = false;

 private:
  const void* load(std::uint64_t place, std::size_t size);

  Spool spool_;
  const ReadAt& pages_;
  /// All the chunks lie between these.
  std::uint64_t begin_ = UINT64_MAX;
  std::uint64_t end_ = 0;
  /// Neighbouring chunks are read together.
  Buffer window_;
  std::uint64_t window_start_ = 0;
};

}  // namespace pglz::cli

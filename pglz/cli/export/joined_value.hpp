// Joining a value's chunks, and noticing what is wrong with them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/dump.hpp"
#include "io/spool.hpp"

namespace pglz::cli {

/// A value that lies in its row has no chunk_id. This one sorts after them all, by its place.
std::uint64_t inline_id(std::uint32_t page, std::size_t item, std::size_t column);
/// The chunk_id, or row-PAGE-ITEM-COLUMN.
std::string value_name(std::uint64_t id);

constexpr bool is_live(heap::State state) {
  return state == heap::State::live || state == heap::State::probably_live;
}

/// The row that holds a value, or its pointer.
struct Owner {
  std::string datum;
  /// Its ctid, column and key, as the report has them.
  std::string origin;
  heap::State life;
  bool is_jsonb;
};

/// The stored bytes of one value, in which chunks that can't be had leave holes.
class JoinedValue {
 public:
  /// `pages` reads the chunks that lie on a page.
  JoinedValue(std::uint64_t id, std::size_t chunk_size, const Folder& folder, const ReadAt& pages)
      : id_(id), chunk_size_(chunk_size), spool_({folder.path}), pages_(pages) {}

  /// Rows must come in order.
  void add(const Row& row);
  /// After the last row: it is a fault if the chunks don't come to this size.
  void expect(std::size_t stored_size);

  [[nodiscard]] std::uint64_t id() const { return id_; }
  /// Of the rows that point to it, the one that is most alive. Null if there is none.
  [[nodiscard]] const Owner* owner() const { return owner_ ? &*owner_ : nullptr; }
  [[nodiscard]] heap::State life() const;
  /// Up to the end of the last chunk.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t last_chunk_size() const {
    return chunks_.empty() ? 0 : chunks_.back().size;
  }

  /// Why the first hole is there. Empty if there is none.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// The bytes before the first hole.
  [[nodiscard]] std::size_t intact_size() const { return fault_.empty() ? size() : intact_size_; }
  [[nodiscard]] bool had_repeats() const { return had_repeats_; }
  [[nodiscard]] bool last_row_may_be_cut() const { return last_row_may_be_cut_; }

  /// Returns false if the range touches a hole.
  bool read(std::size_t offset, MutableBytes buffer);
  void deliver(std::size_t first, std::size_t count, toast::ChunkSink& sink);

 private:
  struct Chunk {
    std::uint32_t number;
    std::uint32_t size;
    std::uint64_t location;
  };

  void add_repeat(const Row& row);
  void fail(std::size_t number, const std::string& reason);
  void fail_for_size(std::size_t number, std::size_t size);
  [[nodiscard]] std::size_t find(std::size_t number) const;
  /// The bytes of the chunk with this index. Valid until the next call.
  std::string_view fetch(std::size_t index);

  std::uint64_t id_;
  std::size_t chunk_size_;
  /// Those that are sound, by number.
  std::vector<Chunk> chunks_;
  Spool spool_;
  const ReadAt& pages_;
  std::optional<Owner> owner_;
  std::optional<heap::State> life_of_chunks_;
  /// Neighbouring chunks are read together.
  Buffer window_;
  std::uint64_t window_start_ = 0;

  std::uint64_t next_number_ = 0;
  std::string fault_;
  std::size_t intact_size_ = 0;
  bool had_repeats_ = false;
  bool last_row_may_be_cut_ = false;
};

}  // namespace pglz::cli

// The chunks of one external value, as the caller gave them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "buffers.hpp"
#include "pglz/toast.hpp"

namespace pglz::python {

/// Only the constructor and the destructor need the GIL.
class ChunkSet {
 public:
  /// Takes a mapping from chunk_seq to data; or pairs of those; or the data in order, with None
  /// for a lost chunk; or one buffer that joins them all.
  ChunkSet(nb::handle given, std::optional<std::size_t> chunk_size);
  ChunkSet(const ChunkSet&) = delete;
  ChunkSet& operator=(const ChunkSet&) = delete;

  [[nodiscard]] const std::optional<Buffer>& joined() const { return joined_; }

  /// For a value with this many stored bytes. Unless the caller chose a chunk size, it is the usual
  /// one, or that of the first chunk if exactly that makes the chunks add up.
  toast::Chunks fetcher(std::size_t stored_size);

  /// Where the last chunk ends, if all before it are there.
  [[nodiscard]] std::size_t stored_size() const;
  /// Whether the last chunk is too short to have been followed by another.
  [[nodiscard]] bool has_short_end() const { return stored_size() % chunk_size_ != 0; }
  /// The joined chunks from `start` on. A read that touches a bad chunk fails.
  Source source(std::size_t start);
  /// Names the bad chunk behind Status::source_failed.
  [[nodiscard]] Result explain(Result result) const;

 private:
  struct Chunk {
    std::size_t number;
    Buffer data;
  };
  using Position = std::vector<Chunk>::const_iterator;

  void add(std::size_t place, nb::handle item);
  [[nodiscard]] Position first_from(std::size_t number) const;
  Status find_sound(std::size_t number, ConstBytes& data) const;
  bool read(std::size_t offset, MutableBytes output);

  std::vector<Chunk> chunks_;  // By number, repeats included.
  std::optional<Buffer> joined_;
  std::size_t chunk_size_;
  bool size_is_chosen_;
  std::size_t source_start_ = 0;
  Result fault_;
};

}  // namespace pglz::python

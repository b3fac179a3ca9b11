// The data of a datum, wherever it lies: its stream, its lz4 block or its plain value.
#pragma once

#include <cstddef>

#include "pglz/source.hpp"
#include "pglz/toast.hpp"
#include "toast/chunks.hpp"

namespace pglz::toast {

/// Offsets count from the start of the data. The positions of failures count as toast.hpp says.
class StoredData {
 public:
  // In all three, `header` must stay in place.

  /// The data follows the header in `datum`.
  void open_inline(const Header& header, const Source& datum, const Options& options);
  /// Fails if `stored` contradicts the pointer.
  Result open_joined(const Header& pointer, const Source& stored, const Options& options);
  void open_chunks(const Header& header, const Options& options, const bool& refuses_repeats);

  /// As the header gives it.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// What to add to an offset to get a position.
  [[nodiscard]] std::size_t start() const { return start_; }

  [[nodiscard]] bool in_memory() const { return in_memory_; }
  /// If it is in memory, as much of it as is there.
  [[nodiscard]] ConstBytes resident() const {
    return available_ == 0 ? ConstBytes() : ConstBytes(source_.data() + start_, available_);
  }

  /// Fills `output`, which must end within size(). After a failure `size` bytes of it are valid.
  Result read(std::size_t offset, MutableBytes output);

  /// The data for those who take a Source, which can't say why a read failed. last_read() does.
  [[nodiscard]] Source source();
  [[nodiscard]] Result last_read() const { return last_read_; }

  /// The first offset from `offset` on at which a read may end without splitting a chunk.
  [[nodiscard]] std::size_t next_boundary(std::size_t offset) const;

  /// Whether the data ends within a chunk, as only a value's last chunk does.
  [[nodiscard]] bool ends_in_short_chunk() const { return (start_ + size_) % chunk_size_ != 0; }

  /// A failure if it is known, without fetching, that some of the data is lacking.
  [[nodiscard]] Result has_all() const { return has_all_; }
  /// A failure if something is known to follow the data that a server would refuse.
  [[nodiscard]] Result has_no_surplus() const {
    return from_chunks_ ? chunks_.has_no_surplus() : has_no_surplus_;
  }

 private:
  void open(const Header& header, const Source& source, std::size_t chunk_size);

  Source source_{ConstBytes()};
  bool from_chunks_ = false;
  bool in_memory_ = false;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  std::size_t available_ = 0;
  std::size_t chunk_size_ = default_chunk_size;
  Result has_all_;
  Result has_no_surplus_;
  Result last_read_;
  ChunkFetcher chunks_;
};

}  // namespace pglz::toast

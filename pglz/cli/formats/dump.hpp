// Reading the rows of a TOAST table from what COPY or psql wrote.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "io/byte_stream.hpp"

namespace pglz::cli {

/// Of a server with 32 KB pages and 4-byte alignment.
inline constexpr std::size_t max_chunk_size = 8144;

struct Row {
  enum class State : std::uint8_t {
    whole,
    /// The dump ends in this row, and nothing shows that the row ends there too.
    maybe_cut,
    /// The chunk_id is known, but the chunk is not.
    unreadable,
    /// The chunk is `size` bytes at `location` in the table's files.
    on_page,
    /// Not a chunk, but the table's own row: `size` bytes of datum, then its ctid, column and key.
    owner,
    jsonb_owner,
  };
  /// The number of an unreadable row that has none. It sorts last.
  static constexpr std::uint32_t no_number = UINT32_MAX;
  static constexpr std::uint32_t owner_number = no_number - 1;

  std::uint64_t id = 0;
  std::uint32_t number = no_number;
  State state = State::unreadable;
  std::string_view data{};
  heap::State life = heap::State::live;
  std::uint32_t size = 0;
  std::uint64_t location = 0;
  /// The transaction that wrote a chunk on a page.
  std::uint32_t writer = 0;
};

class RowSink {
 public:
  virtual void add(const Row& row) = 0;
  virtual void complain(const std::string& message) = 0;

 protected:
  ~RowSink() = default;
};

/// Reads on past a bad row where it can. Throws BadValue if the input is no such dump.
void read_dump(ByteStream& dump, const Options& options, RowSink& sink);

}  // namespace pglz::cli

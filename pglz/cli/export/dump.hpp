// Reading the rows of a TOAST table from what COPY wrote.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "io/reader.hpp"

namespace pglz::cli {

/// No server's chunk comes near this. It bounds the memory for a row.
inline constexpr std::size_t max_chunk_size = std::size_t{1} << 20;

struct Row {
  enum class State : std::uint8_t {
    whole,
    /// The dump ends in this row, and nothing shows that the row ends there too.
    maybe_cut,
    /// The chunk_id is known, but the chunk is not.
    unreadable,
  };
  /// The number of an unreadable row that has none. It sorts last.
  static constexpr std::uint32_t no_number = UINT32_MAX;

  std::uint64_t id = 0;
  std::uint32_t number = no_number;
  State state = State::unreadable;
  std::string_view data{};
};

class RowSink {
 public:
  virtual void add(const Row& row) = 0;
  /// Tells of a fault in the dump. If `rows_lost`, any value may lack a chunk because of it.
  virtual void complain(const std::string& message, bool rows_lost) = 0;

 protected:
  ~RowSink() = default;
};

// These read on past a bad row where they can. They throw BadValue if the input is no such dump.
void read_text_dump(Reader& dump, const Options& options, RowSink& sink);
void read_binary_dump(Reader& dump, RowSink& sink);

}  // namespace pglz::cli

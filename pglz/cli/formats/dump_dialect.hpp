// How a dump in text spells the columns of a TOAST table.
#pragma once

#include <array>
#include <optional>

#include "commands.hpp"
#include "formats/table.hpp"

namespace pglz::cli {

enum Column : std::size_t { chunk_id, chunk_seq, chunk_data };

/// Where each Column is, among `count`.
struct Columns {
  std::array<std::size_t, 3> place{chunk_id, chunk_seq, chunk_data};
  std::size_t count = 3;
};

/// The column that this cell names, in any case and with any punctuation.
std::optional<Column> parse_name(const Cell& cell);
/// The columns, if these cells name all three.
std::optional<Columns> parse_header(const std::vector<Cell>& cells);

/// Without padding, or the quotes that a cell keeps if it has spaces around them.
std::string_view bare(std::string_view text);
std::optional<std::uint64_t> parse_number(const Cell& cell);

/// Judges by `sample`, the start of the dump. Throws BadValue if it can't.
Dialect detect_dialect(std::string_view sample, const Options& options);

}  // namespace pglz::cli

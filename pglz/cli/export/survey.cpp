#include "export/survey.hpp"

#include "io/progress.hpp"

namespace pglz::cli {
namespace {

constexpr std::uint64_t max_complaints_shown = 100;
// For pages of 1 to 32 KB, each with an alignment of 8 and of 4.
constexpr std::size_t server_chunk_sizes[] = {204,  208,  460,  464,  972,  976,
                                              1996, 2000, 4044, 4048, 8140, max_chunk_size};

}  // namespace

void Survey::add(const Row& row) {
  sorter.add(row);
  bytes += std::max<std::size_t>(row.size, row.data.size());
  if (row.state >= Row::State::unreadable) return;
  ++rows_of_size_[row.data.size()];
  if (row.number > 0) ++later_chunks_;
}

void Survey::complain(const std::string& message) {
  if (++complaints <= max_complaints_shown) tell(subject + message);
}

TableFacts Survey::facts() const {
  TableFacts facts;
  const std::size_t largest = rows_of_size_.empty() ? 0 : rows_of_size_.rbegin()->first;
  const std::size_t least = std::max(largest, facts.chunk_size);
  for (const std::size_t size : server_chunk_sizes) {
    facts.chunk_size = size;
    if (size >= least) break;
  }
  // Each chunk but a value's first follows a full one, so about as many rows have the full size.
  for (const std::size_t size : server_chunk_sizes) {
    const auto found = rows_of_size_.find(size);
    if (later_chunks_ != 0 && found != rows_of_size_.end() && found->second * 2 >= later_chunks_) {
      facts.chunk_size = size;
    }
  }
  // Where no value has two chunks, only the commonest limit shows: cells of 255 or 256 characters.
  const bool fills_usual_cell = largest == 126 || largest == 127;
  if (largest < facts.chunk_size && (later_chunks_ != 0 || fills_usual_cell))
    facts.cut_size = largest;
  return facts;
}

}  // namespace pglz::cli

#include "export/row_sorter.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <queue>

namespace pglz::cli {
namespace {

constexpr std::size_t max_batch_size = std::size_t{32} << 20;
// Shared among the runs' read buffers.
constexpr std::size_t merge_memory = std::size_t{16} << 20;

// A row, in a batch and in a run, is its own bytes and then its data.
Row row_of(std::string_view record) {
  Row row;
  std::memcpy(&row, record.data(), sizeof row);
  row.data = {record.data() + sizeof row, row.data.size()};
  return row;
}

std::size_t size_of(std::string_view record) {
  return sizeof(Row) + row_of(record).data.size();
}

}  // namespace

void RowSorter::add(const Row& row) {
  if (batch_.size() >= max_batch_size) spill();
  keys_.push_back({row.id, row.number, static_cast<std::uint32_t>(batch_.size())});
  batch_.append({reinterpret_cast<const char*>(&row), sizeof row});
  batch_.append(row.data);
}

void RowSorter::spill() {
  std::sort(keys_.begin(), keys_.end());
  for (const Key& key : keys_) {
    const std::string_view record = batch_.view().substr(key.place);
    runs_.append(record.substr(0, size_of(record)));
  }
  bounds_.push_back(runs_.size());
  batch_.resize(0);
  keys_.clear();
}

void RowSorter::drain(const std::function<void(const Row&)>& take) {
  if (bounds_.size() == 1) {
    std::sort(keys_.begin(), keys_.end());
    for (const Key& key : keys_) take(row_of(batch_.view().substr(key.place)));
    return;
  }
  spill();
  batch_ = Buffer();
  keys_ = std::vector<Key>();
  merge(take);
}

void RowSorter::merge(const std::function<void(const Row&)>& take) {
  const std::size_t count = bounds_.size() - 1;
  const std::size_t piece_size = std::min(merge_memory / count, ByteStream::default_piece_size);
  std::deque<ByteStream> runs;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> fronts;
  const auto queue_front = [&](std::uint32_t run) {
    const std::string_view record = runs[run].peek(sizeof(Row));
    if (record.empty()) return;
    const Row row = row_of(record);
    fronts.push({row.id, row.number, run});
  };

  for (std::uint32_t run = 0; run < count; ++run) {
    runs.emplace_back(runs_.reader(), bounds_[run], bounds_[run + 1], piece_size);
    queue_front(run);
  }
  while (!fronts.empty()) {
    const std::uint32_t run = fronts.top().place;
    fronts.pop();
    const std::size_t size = size_of(runs[run].peek(sizeof(Row)));
    take(row_of(runs[run].peek(size)));
    runs[run].skip(size);
    queue_front(run);
  }
}

}  // namespace pglz::cli

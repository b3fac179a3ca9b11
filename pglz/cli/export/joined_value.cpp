#include "export/joined_value.hpp"

#include <algorithm>

namespace pglz::cli {

namespace {

constexpr std::uint64_t inline_mark = std::uint64_t{1} << 63U;
// An item's number and a column's each fit in this many bits.
constexpr unsigned part_bits = 14;

}  // namespace

std::uint64_t inline_id(std::uint32_t page, std::size_t item, std::size_t column) {
  return inline_mark | (std::uint64_t{page} << part_bits | item) << part_bits | column;
}

std::string value_name(std::uint64_t id) {
  if (id < inline_mark) return std::to_string(id);
  constexpr std::uint64_t part = 1U << part_bits;
  return "row-" + std::to_string((id - inline_mark) / part / part) + '-' +
         std::to_string(id / part % part) + '-' + std::to_string(id % part);
}

JoinedValue::JoinedValue(std::uint64_t value_id, std::size_t chunk_size, const Folder& folder,
                         const ReadAt& pages)
    : id(value_id), spool_({folder.path}), pages_(pages) {
  const auto lend = [](void* context, std::uint64_t place, std::size_t size) {
    auto& self = *static_cast<JoinedValue*>(context);
    const void* bytes = nullptr;
    self.run([&] { bytes = self.load(place, size); });
    return bytes;
  };
  chunks.reset(chunk_size, lend, this);
}

void JoinedValue::add(const Row& row) {
  if (row.state >= Row::State::owner) {
    if (!state.add_row(row.life)) return;
    owner = {std::string(row.data.substr(0, row.size)), std::string(row.data.substr(row.size)),
             row.state == Row::State::jsonb_owner};
    return;
  }
  state.add_chunk(row.life);
  writer = row.writer;
  has_unreadable_row |= row.number == Row::no_number;
  if (row.number == Row::no_number) return;
  last_row_may_be_cut |= row.state == Row::State::maybe_cut;

  const bool is_on_page = row.state == Row::State::on_page;
  const std::uint64_t place = is_on_page ? row.location : spool_.size();
  const std::string_view data = row.state == Row::State::unreadable ? "" : row.data;
  const std::size_t size = is_on_page ? row.size : data.size();
  spool_.append(data);
  begin_ = std::min(begin_, place);
  end_ = std::max(end_, place + size);
  if (!chunks.add_at(row.number, size, place)) throw std::bad_alloc();
}

const void* JoinedValue::load(std::uint64_t place, std::size_t size) {
  const std::uint64_t window_end = window_start_ + window_.size();
  if (place < window_start_ || place + size > window_end) {
    // A page is filled from its end, so the next chunks may lie before this one.
    const std::uint64_t page = place - place % heap::max_page_size;
    const std::size_t ahead =
        page <= window_end ? ByteStream::default_piece_size : heap::max_page_size;
    window_start_ = std::max(begin_, page);
    window_.resize(std::clamp(page + ahead, place + size, end_) - window_start_);
    pages_ ? pages_(window_start_, window_) : spool_.read_at(window_start_, window_);
  }
  return window_.data() + (place - window_start_);
}

}  // namespace pglz::cli

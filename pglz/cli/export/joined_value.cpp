#include "export/joined_value.hpp"

#include <algorithm>

#include "failure.hpp"

namespace pglz::cli {

namespace {

using heap::State;

constexpr std::uint64_t inline_mark = std::uint64_t{1} << 63U;
// An item's number and a column's each fit in this many bits.
constexpr unsigned part_bits = 14;

int deadness(State state) {
  constexpr State order[] = {State::live, State::probably_live, State::probably_deleted,
                             State::deleted, State::aborted};
  return std::ranges::find(order, state) - order;
}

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

// A row's page knows more than those of its chunks, since every read of the row updates it. But an
// update leaves a dead row pointing to a value that lives on, and only the chunks show that.
State JoinedValue::life() const {
  if (!owner_ || !life_of_chunks_)
    return owner_ ? owner_->life : life_of_chunks_.value_or(State::live);
  const State row = owner_->life;
  const State chunks = *life_of_chunks_;
  if (row == State::live || (row == State::aborted && chunks != State::live)) return row;
  if (chunks == State::probably_deleted) return row;
  return chunks;
}

void JoinedValue::add(const Row& row) {
  if (row.state >= Row::State::owner) {
    if (owner_ && deadness(owner_->life) <= deadness(row.life)) return;
    owner_ = {std::string(row.data.substr(0, row.size)), std::string(row.data.substr(row.size)),
              row.life, row.state == Row::State::jsonb_owner};
    return;
  }
  if (!life_of_chunks_ || deadness(row.life) > deadness(*life_of_chunks_))
    life_of_chunks_ = row.life;
  if (row.number == Row::no_number) return fail(Row::no_number, "one of its rows is unreadable");
  if (row.number < next_number_) return add_repeat(row);

  // Only now is the chunk before known not to be the last, which alone may be short.
  if (!chunks_.empty() && chunks_.back().size != chunk_size_) {
    fail_for_size(chunks_.back().number, chunks_.back().size);
  }
  if (row.number > next_number_) fail(next_number_, "is missing");
  next_number_ = std::uint64_t{row.number} + 1;
  if (row.state == Row::State::unreadable) return fail(row.number, "is unreadable");
  const bool is_on_page = row.state == Row::State::on_page;
  const std::uint32_t size = is_on_page ? row.size : row.data.size();
  if (size == 0 || size > chunk_size_) return fail_for_size(row.number, size);
  if (std::uint64_t{row.number} * chunk_size_ + size > toast::max_value_size) {
    return fail(row.number, "lies beyond the 1 GB that a value can have");
  }
  chunks_.push_back({row.number, size, is_on_page ? row.location : spool_.size()});
  spool_.append(row.data);
  last_row_may_be_cut_ = row.state == Row::State::maybe_cut;
}

void JoinedValue::add_repeat(const Row& row) {
  if (chunks_.empty() || chunks_.back().number != row.number) return;
  std::string bytes(row.data);
  if (row.state == Row::State::on_page) {
    bytes.resize(row.size);
    pages_(row.location, bytes);
  }
  if (fetch(chunks_.size() - 1) == bytes) {
    had_repeats_ = true;
    return;
  }
  // Either may be the wrong one.
  chunks_.pop_back();
  fail(row.number, "is repeated with other contents");
}

void JoinedValue::expect(std::size_t stored_size) {
  const std::size_t count = (stored_size + chunk_size_ - 1) / chunk_size_;
  if (next_number_ > count) return fail(count, "lies beyond the value's end");
  if (next_number_ < count) return fail(next_number_, "is missing");
  if (size() != stored_size) fail(count - 1, "doesn't have the size that the pointer gives");
}

void JoinedValue::fail(std::size_t number, const std::string& reason) {
  if (!fault_.empty()) return;
  intact_size_ = size();
  fault_ = number == Row::no_number ? reason : "chunk " + std::to_string(number) + " " + reason;
}

void JoinedValue::fail_for_size(std::size_t number, std::size_t size) {
  fail(number,
       "has " + count_of(size, "byte") + ", where a chunk has " + std::to_string(chunk_size_));
}

std::size_t JoinedValue::size() const {
  return chunks_.empty() ? 0 : chunks_.back().number * chunk_size_ + chunks_.back().size;
}

bool JoinedValue::read(std::size_t offset, MutableBytes buffer) {
  std::size_t index = find(offset / chunk_size_);
  for (std::size_t done = 0; done < buffer.size(); ++index) {
    const std::size_t skipped = (offset + done) % chunk_size_;
    if (index == chunks_.size() || chunks_[index].number != (offset + done) / chunk_size_ ||
        skipped >= chunks_[index].size) {
      return false;
    }
    done +=
        fetch(index).copy(reinterpret_cast<char*>(&buffer[done]), buffer.size() - done, skipped);
  }
  return true;
}

void JoinedValue::deliver(std::size_t first, std::size_t count, toast::ChunkSink& sink) {
  for (std::size_t index = find(first), end = find(first + count); index < end; ++index) {
    if (!sink.deliver(chunks_[index].number, fetch(index))) return;
  }
}

std::size_t JoinedValue::find(std::size_t number) const {
  return std::ranges::lower_bound(chunks_, number, {}, &Chunk::number) - chunks_.begin();
}

std::string_view JoinedValue::fetch(std::size_t index) {
  const Chunk& chunk = chunks_[index];
  std::uint64_t begin = chunk.location;
  std::uint64_t end = begin + chunk.size;
  if (begin < window_start_ || end > window_start_ + window_.size()) {
    for (std::size_t next = index + 1; next < chunks_.size(); ++next) {
      const std::uint64_t wider_begin = std::min(begin, chunks_[next].location);
      const std::uint64_t wider_end = std::max(end, chunks_[next].location + chunks_[next].size);
      if (wider_end - wider_begin > ByteStream::default_piece_size) break;
      begin = wider_begin;
      end = wider_end;
    }
    window_.resize(end - begin);
    window_start_ = begin;
    pages_ ? pages_(begin, window_) : spool_.read_at(begin, window_);
  }
  return window_.view().substr(chunk.location - window_start_, chunk.size);
}

}  // namespace pglz::cli

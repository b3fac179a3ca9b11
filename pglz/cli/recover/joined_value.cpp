#include "recover/joined_value.hpp"

#include <algorithm>

#include "failure.hpp"

namespace pglz::cli {

void JoinedValue::add(const Row& row) {
  if (row.number == Row::no_number) return fail(Row::no_number, "one of its rows is unreadable");
  if (row.number < next_number_) return add_repeat(row);

  // Only now is the chunk before known not to be the last, which alone may be short.
  if (!chunks_.empty() && chunks_.back().size != chunk_size_) {
    fail_for_size(chunks_.back().number, chunks_.back().size);
  }
  if (row.number > next_number_) fail(next_number_, "is missing");
  next_number_ = std::uint64_t{row.number} + 1;
  if (row.state == Row::State::unreadable) return fail(row.number, "is unreadable");
  if (row.data.empty() || row.data.size() > chunk_size_)
    return fail_for_size(row.number, row.data.size());
  if (std::uint64_t{row.number} * chunk_size_ + row.data.size() > toast::max_value_size) {
    return fail(row.number, "lies beyond the 1 GB that a value can have");
  }
  chunks_.push_back({row.number, static_cast<std::uint32_t>(row.data.size()), spool_.size()});
  spool_.append(row.data);
  last_row_may_be_cut_ = row.state == Row::State::maybe_cut;
}

void JoinedValue::add_repeat(const Row& row) {
  if (chunks_.empty() || chunks_.back().number != row.number) return;
  if (row.state != Row::State::unreadable && fetch(chunks_.size() - 1) == row.data) {
    had_repeats_ = true;
    return;
  }
  // Either may be the wrong one.
  chunks_.pop_back();
  fail(row.number, "is repeated with other contents");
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
  std::size_t index =
      std::ranges::lower_bound(chunks_, offset / chunk_size_, {}, &Chunk::number) - chunks_.begin();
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
    spool_.read_at(begin, window_);
  }
  return window_.view().substr(chunk.location - window_start_, chunk.size);
}

}  // namespace pglz::cli

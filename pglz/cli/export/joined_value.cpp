#include "export/joined_value.hpp"

#include "failure.hpp"

namespace pglz::cli {

void JoinedValue::add(const Row& row) {
  if (!fault_.empty()) return;
  if (row.state == Row::State::unreadable && row.number == Row::no_number) {
    fault_ = "one of its rows is unreadable";
    return;
  }
  if (row.number > next_number_) return fail(next_number_, "is missing");
  if (row.state == Row::State::unreadable) return fail(row.number, "is unreadable");
  if (row.number < next_number_) return add_repeat(row);

  // Only now is the chunk before known not to be the last, which alone may be short.
  if (row.number > 0) {
    if (chunk_size_ == 0) chunk_size_ = last_size_;
    const bool before_is_wrong = last_size_ != chunk_size_;
    if (before_is_wrong || row.data.size() > chunk_size_) {
      return fail(before_is_wrong ? row.number - 1 : row.number,
                  "has " + count_of(before_is_wrong ? last_size_ : row.data.size(), "byte") +
                      ", where a chunk has " + std::to_string(chunk_size_));
    }
  }
  if (row.data.empty()) return fail(row.number, "is empty");
  if (size() + row.data.size() > toast::max_value_size) {
    return fail(row.number, "lies beyond the 1 GB that a value can have");
  }

  if (tail_.size() >= memory_limit) spill();
  tail_.append(row.data);
  last_size_ = row.data.size();
  last_row_may_be_cut_ = row.state == Row::State::maybe_cut;
  ++next_number_;
}

void JoinedValue::add_repeat(const Row& row) {
  const std::size_t start = tail_.size() - last_size_;
  if (tail_.view().substr(start) == row.data) {
    had_repeats_ = true;
    return;
  }
  // Either may be the wrong one.
  tail_.resize(start);
  fail(row.number, "is repeated with other contents");
}

void JoinedValue::fail(std::uint32_t number, const std::string& reason) {
  fault_ = "chunk " + std::to_string(number) + " " + reason;
}

void JoinedValue::spill() {
  if (!file_) file_ = destination_.create(id_);
  file_->file().write(tail_.view());
  spilled_ += tail_.size();
  tail_.resize(0);
}

std::unique_ptr<Reader> JoinedValue::read() {
  if (!file_) return std::make_unique<MemoryReader>(tail_.view());
  spill();
  return std::make_unique<RangeReader>(file_->file(), 0, spilled_);
}

std::unique_ptr<TemporaryFile> JoinedValue::release_file() {
  spill();
  return std::move(file_);
}

}  // namespace pglz::cli

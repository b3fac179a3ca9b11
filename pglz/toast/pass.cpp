// A pass takes turns at decoding what input it has and fetching more. Each fetch asks for about as
// much as the rest of the request will take, going by the value's overall ratio, and ends with a
// chunk. Input is dropped once it is decoded, so what the pass holds doesn't grow with the value.
#include "toast/pass.hpp"

#include <algorithm>

#include "decode/advance.hpp"
#include "format/format.hpp"
#include "toast/lz4_block.hpp"

namespace pglz::toast {
namespace {

/// Output between two polls of the cancel function: under a millisecond's work.
constexpr std::size_t max_step = std::size_t{1} << 20U;
/// Rounded up to a chunk's end, this is the longest run that a fetch function is asked for.
constexpr std::size_t max_fetch = std::size_t{4095} * default_chunk_size;

bool is_cancelled(Cancel cancel) {
  return cancel.requested != nullptr && cancel.requested(cancel.context);
}

/// The first failure, or else the second result.
Result either(const Result& first, const Result& second) {
  return first ? second : first;
}

}  // namespace

void Pass::restart() {
  input_ = data_.in_memory() ? data_.resident() : ConstBytes();
  consumed_ = produced_ = settled_ = 0;
  cursor_ = {.trend = decode::overall_trend(data_.size(), likely_raw_size())};
}

std::size_t Pass::history_start() const {
  if (header_.method == Method::none) return produced_;
  const std::size_t reach = header_.method == Method::lz4 ? lz4::history_size : format::max_offset;
  return settled_ - std::min(settled_, reach);
}

std::size_t Pass::next_stop(std::size_t wanted) const {
  if (wanted >= header_.raw_size) return header_.raw_size;
  if (header_.method == Method::none) return data_.next_boundary(wanted);
  if (header_.method == Method::pglz) return wanted;
  // A sequence that was left unfinished is decoded afresh, so the stops in a long one must double.
  wanted = std::max(wanted, produced_ + (produced_ - settled_));
  return wanted + lz4::ending_size > header_.raw_size ? header_.raw_size : wanted;
}

Result Pass::advance(MutableBytes output, std::size_t base, Cancel cancel) {
  Result result = header_.method == Method::none ? copy_plain(output, base, cancel)
                                                 : decompress(output, base, cancel);
  if (result && base + output.size() == header_.raw_size) result = data_.has_no_surplus();
  result.size = produced_;
  return result;
}

Result Pass::copy_plain(MutableBytes output, std::size_t base, Cancel cancel) {
  for (const std::size_t end = base + output.size(); produced_ < end;) {
    if (is_cancelled(cancel)) return {Status::cancelled, 0, produced_};
    const std::size_t stop = std::min(end, data_.next_boundary(produced_ + max_fetch));
    const Result read = data_.read(produced_, output.subspan(produced_ - base, stop - produced_));
    produced_ += read.size;
    if (!read) return read;
  }
  return {};
}

// Data that is known to be lacking is reported before what the decoder makes of the rest.
Result Pass::decompress(MutableBytes output, std::size_t base, Cancel cancel) {
  const std::size_t end = base + output.size();
  const bool to_the_end = end == header_.raw_size;
  const auto at_input = [&](Status status) { return Result{status, 0, data_.start() + consumed_}; };
  Result fetched;
  for (;;) {
    if (is_cancelled(cancel)) return at_input(Status::cancelled);
    const std::size_t stop = std::min(end, next_stop(produced_ + max_step));
    const MutableBytes stretch = output.first(stop - base);
    const Result step =
        header_.method == Method::pglz ? step_pglz(stretch, base) : step_lz4(stretch, base);
    if (!step) return either(either(fetched, data_.has_all()), step);
    if (produced_ == end) break;
    if (produced_ == stop) continue;

    if (!fetched) return fetched;
    if (has_all_input()) {
      return at_input(input_.empty() ? Status::truncated_stream : Status::truncated_tag);
    }
    fetched = data_.in_memory() ? data_.has_all() : fetch_for(end);
  }
  if (!to_the_end || consumed_ == data_.size()) return {};
  return either(either(fetched, data_.has_all()), at_input(Status::trailing_input));
}

Result Pass::step_pglz(MutableBytes output, std::size_t base) {
  cursor_.in = input_.data();
  cursor_.in_end = input_.data() + input_.size();
  cursor_.history = output.data();
  cursor_.out = output.data() + (produced_ - base);
  cursor_.out_end = output.data() + output.size();
  const Status status = decode::advance(cursor_);
  consume(cursor_.in - input_.data());
  settled_ = produced_ = base + (cursor_.out - output.data());
  if (status == Status::ok || status == Status::truncated_tag) return {};
  return {status, 0, data_.start() + consumed_};
}

Result Pass::step_lz4(MutableBytes output, std::size_t base) {
  const std::size_t raw_size = header_.raw_size;
  std::size_t end = base + output.size();
  lz4::Reach reach = end == raw_size ? lz4::Reach::to_the_end : lz4::Reach::all_input;
  if (!has_all_input()) {
    reach = lz4::Reach::part_of_input;
    end = std::min(end, raw_size - std::min(raw_size, lz4::ending_size));
  }
  // An empty value is the one case in which there is no output to make, but a block to check.
  if (end <= produced_ && (raw_size != 0 || reach != lz4::Reach::to_the_end)) return {};

  const std::size_t history = settled_ - base;
  const lz4::Stretch stretch =
      lz4::decode(input_, output.subspan(history, end - settled_), history, reach);
  Result result = stretch.result;
  if (!result) result.position += data_.start() + consumed_;
  produced_ = settled_ + result.size;
  settled_ += stretch.settled_output;
  consume(stretch.settled_input);
  return result;
}

void Pass::consume(std::size_t count) {
  input_ = input_.subspan(count);
  consumed_ += count;
}

Result Pass::fetch_for(std::size_t end) {
  const std::size_t from = consumed_ + input_.size();
  std::size_t count = data_.size() - from;
  if (end != header_.raw_size) {
    const std::uint64_t likely = std::uint64_t{end - produced_} * data_.size() / likely_raw_size();
    // An eighth more seldom leaves a second fetch to make. Input that is still held belongs to a
    // long lz4 sequence, which is walked afresh each time, so that must double.
    count = std::max<std::size_t>(likely + likely / 8 + 1, input_.size());
  }
  count = std::min(count, std::max(max_fetch, input_.size()));
  count = data_.next_boundary(from + count) - from;

  if (!held_.reserve(input_.size() + count, input_)) return {Status::out_of_memory};
  const Result read = data_.read(from, {held_.data() + input_.size(), count});
  input_ = {held_.data(), input_.size() + read.size};
  return read;
}

}  // namespace pglz::toast

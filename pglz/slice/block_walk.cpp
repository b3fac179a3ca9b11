#include "slice/block_walk.hpp"

#include <algorithm>

#include "slice/resync.hpp"

namespace pglz::slice {
namespace {

using decode::BlockScanner;

/// Stretches double between these sizes. The first is about a TOAST chunk, and the last is what one
/// fetch can hold. They also double while resynchronising fails.
constexpr std::size_t first_stretch = 1900;
constexpr std::size_t usual_stretch = StreamFetcher::max_view - decode::StepBatch::read_margin;

/// Guesses merge within this many bytes 99 times in 100, if they ever do.
constexpr std::size_t resync_distance = 1760;

}  // namespace

bool BlockWalk::start_after(std::uint64_t end) {
  while (output_position_ < end) {
    if (lacks_literals() || !push_block(input_position_, unknown_size)) return false;
    input_position_ += stack_[stacked_ - 1].input;
    output_position_ += stack_[stacked_ - 1].output;
  }
  return true;
}

void BlockWalk::start_at_end() {
  input_position_ = fetcher_.size();
  output_position_ = end_position;
}

bool BlockWalk::find(std::uint64_t position) {
  // The blocks after a slice pay for the search, but a decode would never have reached them. So
  // what they earn beyond that is no credit to the trace.
  const std::uint64_t allowance = budget_.left();
  while (output_position_ > position) {
    if (lacks_literals() || !step_back()) return false;
  }
  budget_.limit(allowance);
  return true;
}

bool BlockWalk::lacks_literals() const {
  // Enough to judge by, and more than the run of padding that may end a value.
  constexpr std::uint64_t sample_input = 32 * 1024;
  constexpr std::uint64_t input_per_literal = 32;
  return input_seen_ >= sample_input && literals_seen_ * input_per_literal < input_seen_;
}

bool BlockWalk::seek_back(std::uint64_t position) {
  while (output_position_ > position) {
    if (!step_back()) return false;
  }
  return true;
}

bool BlockWalk::parse(std::uint64_t position, decode::StepBatch& batch) {
  const ConstBytes input =
      fetcher_.view_behind(input_position_, BlockScanner::input_needed(size_.input));
  if (input.empty()) return false;
  // Try with the share of the input that should reach `position`, and a little more.
  constexpr std::uint32_t slack = 64;
  const auto needed = static_cast<std::uint32_t>(position - output_position_ + 1);
  const std::uint32_t likely = std::min(needed * size_.input / size_.output + slack, size_.input);
  for (const std::uint32_t limit : {likely, size_.input}) {
    if (!budget_.spend(cost::parse_input_byte * limit)) return false;
    scanner_.parse(input, limit, batch);
    if (batch.output_size >= needed) return true;
  }
  // Only a source that has changed since the block was measured gets here.
  return false;
}

bool BlockWalk::step_back() {
  if (!fetcher_.keep_going(input_position_)) return false;
  if (stacked_ == 0 && !stack_earlier_stretch()) return false;
  budget_.grant(cost::decode(size_.input, size_.output));
  size_ = stack_[--stacked_];
  input_position_ -= size_.input;
  output_position_ -= size_.output;
  return true;
}

bool BlockWalk::push_block(std::size_t position, std::size_t limit) {
  if (stacked_ == stack_.size() || !fetcher_.keep_going(position)) return false;
  const ConstBytes input = fetcher_.view_ahead(position, BlockScanner::input_needed(limit));
  if (input.empty()) return false;
  const decode::Extent block = scanner_.measure(input, limit);
  stack_[stacked_++] = {static_cast<std::uint32_t>(block.input_size),
                        static_cast<std::uint32_t>(block.output_size)};
  literals_seen_ += block.literals;
  input_seen_ += block.input_size;
  return !block.damaged && block.input_size <= limit;
}

bool BlockWalk::stack_earlier_stretch() {
  const std::size_t end = input_position_;
  if (end == 0) return false;
  // A walk that has come far can afford longer stretches, and so resynchronises less often.
  const std::size_t long_stretch = fetcher_.in_memory() ? (fetcher_.size() - end) / 8 : 0;
  stretch_ = std::clamp(2 * stretch_, first_stretch, std::max(usual_stretch, long_stretch));

  std::size_t start = 0;
  for (std::size_t stretch = stretch_; stretch < end; stretch += std::min(stretch, end - stretch)) {
    if (budget_.left() < cost::measure_input_byte * stretch) return false;
    const std::size_t guess = end - stretch;
    const ConstBytes input = fetcher_.view(
        guess, std::min(stretch + decode::StepBatch::read_margin, StreamFetcher::max_view));
    if (input.empty()) return false;
    const Resync resync = resynchronise(input.first(resync_distance));
    if (!budget_.spend(cost::resync_input_byte * resync.bytes_tried)) return false;
    if (resync.group_start) {
      start = guess + *resync.group_start;
      break;
    }
  }

  if (!budget_.spend(cost::measure_input_byte * (end - start))) return false;
  for (; start < end; start += stack_[stacked_ - 1].input) {
    if (!push_block(start, end - start)) return false;
  }
  return true;
}

}  // namespace pglz::slice

#include "slice/trace.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

namespace pglz::slice {

bool Tracer::trace(BlockWalk& walk, TraceBudget& budget, ForwardDecoder& decoder,
                   std::uint64_t position, MutableBytes output) {
  assert(!output.empty() && output.size() <= max_length);
  wanted_.fill(0);
  wanted_count_ = merge_count_ = 0;
  for (std::size_t i = 0; i < output.size(); ++i) want(position + i, static_cast<std::uint16_t>(i));
  highest_ = position + output.size() - 1;

  while (wanted_count_ != 0 && walk.seek_back(highest_) && walk.parse(highest_, batch_) &&
         trace_batch(walk.output_position(), budget, output)) {
  }
  if (wanted_count_ != 0 && !settle_by_decoding(walk, decoder, output)) return false;

  // Latest first: an original may have become a copy itself, in a later merge.
  while (merge_count_ != 0) {
    const Merge merge = merges_[--merge_count_];
    output[merge.copy] = output[merge.original];
  }
  return true;
}

bool Tracer::trace_batch(std::uint64_t start, TraceBudget& budget, MutableBytes output) {
  const decode::StepBatch& batch = batch_;
  std::size_t step = batch.match_count;
  std::size_t run = batch.run_at(step);
  std::size_t step_start = batch.output_size - run;
  std::size_t step_literals = batch.literal_count - run;

  std::uint64_t position = highest_;
  while (position >= start && budget.spend(cost::hop)) {
    const auto in_batch = static_cast<std::size_t>(position - start);
    while (in_batch < step_start) {
      run = batch.run_at(--step);
      step_start -= batch.length_at(step);
      step_literals -= run;
    }

    const std::size_t in_step = in_batch - step_start;
    if (in_step < run) {
      output[take(position)] = batch.literals[step_literals + in_step];
      if (wanted_count_ == 0) return true;
    } else {
      // A match that overlaps itself repeats the bytes before it, so one hop leaves it.
      const auto offset = static_cast<std::uint32_t>(batch.offset_at(step));
      const auto in_match = static_cast<std::uint32_t>(in_step - run);
      if (offset == 0) break;
      const std::size_t distance = in_match < offset ? offset : (in_match / offset + 1) * offset;
      if (distance > position) break;
      // The bytes just before it, in the same period of the match, go the same distance.
      const std::size_t neighbours = in_match + offset - distance;
      if (!move_together(position, distance, neighbours)) want(position - distance, take(position));
    }
    position = highest_wanted(position - 1);
  }
  highest_ = position;
  return position < start;
}

bool Tracer::settle_by_decoding(const BlockWalk& walk, ForwardDecoder& decoder,
                                MutableBytes output) {
  // The walk may count from the end, so the two agree on nothing but input positions.
  if (!decoder.skip_to_group(walk.input_position())) return false;
  const std::uint64_t end = std::max(walk.output_position(), highest_ + 1);
  if (!decoder.skip_to(decoder.position() + static_cast<std::size_t>(end - walk.output_position())))
    return false;

  const ConstBytes recent = decoder.window().recent_output();
  for (std::uint64_t position = highest_; wanted_count_ != 0;) {
    position = highest_wanted(position);
    if (end - position > recent.size()) return false;
    output[take(position)] = recent[recent.size() - static_cast<std::size_t>(end - position)];
  }
  return true;
}

inline bool Tracer::move_together(std::uint64_t position, std::size_t distance,
                                  std::size_t neighbours) {
  const std::size_t from = position % max_length;
  const std::size_t to = (position - distance) % max_length;
  std::uint64_t& from_word = wanted_[from / word_bits];
  std::uint64_t& to_word = wanted_[to / word_bits];
  // Shifted so that the top bit stands for `from`, or for `to`.
  const std::size_t from_shift = word_bits - 1 - from % word_bits;
  const std::size_t to_shift = word_bits - 1 - to % word_bits;
  const std::uint64_t movable = (from_word << from_shift) & (~to_word << to_shift);
  const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(
      {static_cast<unsigned>(std::countl_one(movable)), neighbours + 1, position - distance + 1}));
  if (count < 2) return false;

  const std::uint64_t moved = ~std::uint64_t{0} << (word_bits - count);
  from_word ^= moved >> from_shift;
  to_word |= moved >> to_shift;
  std::memcpy(&waiting_[to + 1 - count], &waiting_[from + 1 - count], count * sizeof waiting_[0]);
  return true;
}

inline std::uint16_t Tracer::take(std::uint64_t position) {
  const std::size_t slot = position % max_length;
  assert((wanted_[slot / word_bits] >> slot % word_bits & 1U) != 0);
  wanted_[slot / word_bits] ^= std::uint64_t{1} << slot % word_bits;
  --wanted_count_;
  return waiting_[slot];
}

inline void Tracer::want(std::uint64_t position, std::uint16_t output_index) {
  const std::size_t slot = position % max_length;
  std::uint64_t& word = wanted_[slot / word_bits];
  const std::uint64_t bit = std::uint64_t{1} << slot % word_bits;
  if ((word & bit) != 0) {
    merges_[merge_count_++] = {output_index, waiting_[slot]};
    return;
  }
  word |= bit;
  waiting_[slot] = output_index;
  ++wanted_count_;
}

inline std::uint64_t Tracer::highest_wanted(std::uint64_t position) const {
  assert(wanted_count_ != 0);
  for (;; position = (position | (word_bits - 1)) - word_bits) {
    const std::uint64_t word = wanted_[position % max_length / word_bits];
    const std::uint64_t at_or_below = word << (word_bits - 1 - position % word_bits);
    if (at_or_below != 0) return position - static_cast<unsigned>(std::countl_zero(at_or_below));
  }
}

}  // namespace pglz::slice

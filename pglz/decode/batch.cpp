#include "decode/batch.hpp"

#include <algorithm>
#include <cassert>

namespace pglz::decode {

void StepBatch::shorten(std::size_t max_input_size, std::size_t max_output_size) {
  constexpr std::size_t group = format::items_per_group;
  assert((match_count + literal_count) % group == 0);
  // The input without its control bytes.
  std::size_t item_bytes = input_size - (match_count + literal_count) / group;
  for (;;) {
    // Dropping literals is enough if a group starts among them, early enough.
    const std::size_t items = match_count + literal_count;
    const std::size_t excess = output_size - std::min(output_size, max_output_size);
    std::size_t dropped = excess + (items - excess) % group;
    const auto input_left = [&] { return item_bytes - dropped + (items - dropped) / group; };
    const std::size_t last_run = run_at(match_count);
    while (dropped <= last_run && input_left() > max_input_size) dropped += group;
    if (dropped <= last_run) {
      const std::size_t kept = input_left();
      drop_literals(dropped);
      input_size = kept;
      break;
    }
    --match_count;
    const std::size_t match_length = length_at(match_count) - run_at(match_count);
    literal_count -= last_run;
    output_size -= last_run + match_length;
    item_bytes -= last_run + (match_length >= format::min_long_match ? format::long_tag_size
                                                                     : format::short_tag_size);
  }
  columns[length + match_count] = irregular;
  columns[source + match_count] = 0;
}

void StepBatch::drop_literals(std::size_t count) {
  assert(count <= run_at(match_count));
  columns[run + match_count] = static_cast<std::int16_t>(run_at(match_count) - count);
  literal_count -= count;
  input_size -= count;
  output_size -= count;
}

void StepBatch::mark_tail(std::size_t size) {
  std::size_t step = match_count;
  for (std::size_t distance = run_at(step); distance < size && step != 0;) {
    distance += length_at(--step);
    columns[length + step] |= irregular;
  }
}

bool StepBatch::is_periodic() const {
  std::uint16_t repeats = 0;
  for (std::size_t step = 2; step < match_count; ++step) {
    repeats +=
        length_at(step) == length_at(step - 2) && length_at(step) != length_at(step - 1) ? 1 : 0;
  }
  return repeats > match_count / 2;
}

void StepBatch::clear() {
  match_count = literal_count = input_size = output_size = 0;
  columns[run] = 0;
}

void StepBatch::add_literals(const std::uint8_t* bytes, std::size_t count) {
  assert(literal_count + count <= max_literals);
  std::copy_n(bytes, count, &literals[literal_count]);
  literal_count += count;
  columns[run + match_count] = static_cast<std::int16_t>(run_at(match_count) + count);
  output_size += count;
}

void StepBatch::add_match(std::size_t offset, std::size_t match_length) {
  assert(match_count + 1 < max_steps);
  columns[source + match_count] = static_cast<std::int16_t>(-static_cast<int>(offset));
  columns[length + match_count] = static_cast<std::int16_t>(run_at(match_count) + match_length);
  columns[run + ++match_count] = 0;
  output_size += match_length;
}

}  // namespace pglz::decode

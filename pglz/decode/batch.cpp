#include "decode/batch.hpp"

#include <algorithm>

namespace pglz::decode {

void StepBatch::shorten(std::size_t room) {
  const std::size_t old_items = match_count + literal_count;
  std::size_t items = old_items;
  std::size_t step = match_count;
  std::size_t last_run = run_at(step);
  std::size_t extra_tag_bytes = 0;
  for (;;) {
    // Dropping literals is enough if a group starts among them, early enough.
    const std::size_t excess = output_size - std::min(output_size, room);
    const std::size_t dropped = excess + (items - excess) % format::items_per_group;
    if (dropped <= last_run) {
      last_run -= dropped;
      items -= dropped;
      output_size -= dropped;
      break;
    }
    const std::size_t match_length = length_at(--step);
    items -= last_run + 1;
    output_size -= last_run + match_length;
    extra_tag_bytes += match_length >= format::min_long_match ? 2 : 1;
    last_run = run_at(step);
  }
  const std::size_t dropped_items = old_items - items;
  input_size -= dropped_items + dropped_items / format::items_per_group + extra_tag_bytes;
  match_count = step;
  literal_count = items - step;
  columns[run + step] = static_cast<std::int16_t>(last_run);
  columns[length + step] = irregular;
  columns[source + step] = 0;
}

void StepBatch::clear() {
  match_count = literal_count = input_size = output_size = 0;
  columns[run] = 0;
}

void StepBatch::add_literals(const std::uint8_t* bytes, std::size_t count) {
  std::copy_n(bytes, count, &literals[literal_count]);
  literal_count += count;
  columns[run + match_count] = static_cast<std::int16_t>(run_at(match_count) + count);
  output_size += count;
}

void StepBatch::add_match(std::size_t offset, std::size_t match_length) {
  columns[source + match_count] = static_cast<std::int16_t>(-static_cast<int>(offset));
  columns[length + match_count] = static_cast<std::int16_t>(match_length);
  columns[run + ++match_count] = 0;
  output_size += match_length;
}

}  // namespace pglz::decode

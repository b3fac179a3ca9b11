#include "toast/stretch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "format/items.hpp"
#include "format/memory.hpp"

namespace pglz::toast {
namespace {

/// Adds as much of a match as the limit allows, and returns whether that is all.
bool add_match(std::size_t offset, std::size_t length, Stretch& stretch,
               const StretchOutput& output) {
  const std::size_t count = std::min(length, output.limit - stretch.output_size);
  if (output.window != nullptr) output.window->copy(offset, count);
  stretch.output_size += count;
  return count == length;
}

Status check_offset(std::size_t offset, const Stretch& stretch) {
  if (offset == 0) return Status::zero_offset;
  return stretch.begin == 0 && offset > stretch.output_size ? Status::offset_before_start
                                                            : Status::ok;
}

Status add_item(const format::Item& item, Stretch& stretch, const StretchOutput& output) {
  if (stretch.output_size == output.limit) return Status::trailing_input;
  if (!item.is_match) {
    if (output.window != nullptr) output.window->put(*item.bytes, output.trust);
    ++stretch.output_size;
    return Status::ok;
  }
  if (const Status bad = check_offset(item.offset, stretch); bad != Status::ok) return bad;
  return add_match(item.offset, item.length, stretch, output) ? Status::ok : Status::overshoot;
}

/// The size of the group that `bytes` start with, or 0 if no valid stream has such a group.
std::size_t possible_group_size(ConstBytes bytes) {
  format::ItemReader items(bytes);
  format::Item item;
  for (std::size_t count = 0; count < format::items_per_group && items.next(item); ++count) {
    if (item.is_match && item.offset == 0) return 0;
  }
  return static_cast<std::size_t>(items.position() - bytes.data());
}

/// The parts of an lz4 sequence. Each gives nothing if the input runs out.
class Lz4Input {
 public:
  explicit Lz4Input(Survivors& input) : input_(input) {}

  ConstBytes take(std::size_t at_most, std::size_t at_least = 1) {
    const ConstBytes bytes = input_.from(at, at_least);
    if (bytes.size() < at_least) return {};
    const std::size_t count = std::min(at_most, bytes.size());
    at += count;
    return bytes.first(count);
  }

  /// A length goes on, after a nibble of all ones, for as long as its bytes are all ones.
  std::optional<std::size_t> length(unsigned nibble) {
    std::size_t sum = nibble;
    for (bool more = nibble == nibble_mask; more && sum <= max_value_size;) {
      const ConstBytes byte = take(1);
      if (byte.empty()) return {};
      sum += byte[0];
      more = byte[0] == UINT8_MAX;
    }
    return sum;
  }

  static constexpr unsigned nibble_mask = 0x0f;
  std::size_t at = 0;

 private:
  Survivors& input_;
};

/// Returns false once the stretch has ended. A sequence is some literals and, unless it is the
/// last, a match.
bool add_sequence(Lz4Input& input, Stretch& stretch, const StretchOutput& output) {
  constexpr std::size_t offset_size = 2;
  constexpr std::size_t min_match = 4;
  const ConstBytes first = input.take(1);
  if (first.empty()) return false;
  const unsigned token = first[0];

  const std::optional<std::size_t> literal_count = input.length(token >> 4U);
  if (!literal_count) return false;
  const std::size_t count = std::min(*literal_count, output.limit - stretch.output_size);
  for (const std::size_t end = stretch.output_size + count; stretch.output_size < end;) {
    const ConstBytes literals = input.take(end - stretch.output_size);
    if (literals.empty()) return false;
    if (output.window != nullptr) output.window->put(literals, output.trust);
    stretch.output_size += literals.size();
  }
  stretch.end = input.at;
  if (count < *literal_count) {
    stretch.fault = Status::damaged_lz4;
    return false;
  }

  const ConstBytes offset_bytes = input.take(offset_size, offset_size);
  if (offset_bytes.empty()) return false;
  const std::size_t offset = format::load<std::uint16_t>(offset_bytes.data());
  const std::optional<std::size_t> length = input.length(token & Lz4Input::nibble_mask);
  if (!length) return false;
  if (check_offset(offset, stretch) != Status::ok ||
      !add_match(offset, min_match + *length, stretch, output)) {
    stretch.fault = Status::damaged_lz4;
  }
  return stretch.fault == Status::ok;
}

}  // namespace

Stretch read_pglz_stretch(Survivors& input, std::size_t begin, const StretchOutput& output) {
  Stretch stretch{begin, begin};
  format::ControlBits control;
  for (bool progress = true; progress;) {
    const std::size_t block_start = stretch.end;
    const ConstBytes block = input.from(block_start, format::max_group_size);
    format::ItemReader items(block, control);
    for (format::Item item; items.next(item);) {
      stretch.fault = add_item(item, stretch, output);
      if (stretch.fault != Status::ok) {
        stretch.end = block_start + static_cast<std::size_t>(item.bytes - block.data());
        return stretch;
      }
      // A control byte at the block's end is left for the next block.
      stretch.end = block_start + static_cast<std::size_t>(items.position() - block.data());
      control = items.control();
    }
    progress = stretch.end != block_start;
  }
  return stretch;
}

Stretch read_lz4_stretch(Survivors& input, const StretchOutput& output) {
  Stretch stretch;
  Lz4Input sequences(input);
  while (add_sequence(sequences, stretch, output)) {
  }
  return stretch;
}

// No group is longer than 25 bytes, so one of the first 25 is a control byte. Each is followed as a
// guess, group by group, the hindmost first. Guesses that land on the same byte merge, and one that
// meets a match with offset 0 is dropped. The true guess is never dropped, so when one is left it
// is true, and has been since it last took in another.
GroupSearch find_certain_group(Survivors& input, std::size_t offset) {
  constexpr std::size_t slots = std::bit_ceil(format::max_group_size + 1);
  // Bit i stands for a guess that a group starts at `offset + i`.
  std::uint32_t guesses = (std::uint32_t{1} << format::max_group_size) - 1;
  // For the guess at an offset, modulo the size: since where all its forerunners have agreed.
  std::array<std::size_t, slots> agreed_since{};
  for (std::size_t at = offset; at < offset + format::max_group_size; ++at) {
    agreed_since[at % slots] = at;
  }

  while (guesses != 1) {
    const ConstBytes bytes = input.from(offset, format::max_group_size + 1);
    if (bytes.size() <= format::max_group_size) return {.offset = offset};
    if (const std::size_t size = possible_group_size(bytes)) {
      const bool merges = (guesses >> size & 1U) != 0;
      agreed_since[(offset + size) % slots] = merges ? offset + size : agreed_since[offset % slots];
      guesses |= std::uint32_t{1} << size;
    }
    const int step = std::countr_zero(guesses ^ 1U);
    guesses >>= step;
    offset += static_cast<std::size_t>(step);
  }
  return {.found = true, .offset = agreed_since[offset % slots]};
}

}  // namespace pglz::toast

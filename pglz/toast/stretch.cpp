#include "toast/stretch.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "format/items.hpp"
#include "format/memory.hpp"
#include "slice/resync.hpp"
#include "toast/lz4_sequences.hpp"

namespace pglz::toast {
namespace {

/// Adds as much of a match as the limit allows, and returns whether that is all.
bool add_match(std::size_t offset, std::uint64_t length, Stretch& stretch,
               const StretchOutput& output) {
  const std::size_t count = std::min<std::uint64_t>(length, output.limit - stretch.output_size);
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

/// Adds lz4's sequences to a stretch, until it meets a hole or a fault.
struct Lz4Stretch {
  Survivors& input;
  const StretchOutput& output;
  Stretch stretch{};
  std::size_t at = 0;

  bool take_byte(unsigned& byte) {
    const ConstBytes bytes = input.from(at);
    if (bytes.empty()) return false;
    byte = bytes[0];
    ++at;
    return true;
  }

  bool take_literals(std::uint64_t literals) {
    const std::size_t count = std::min<std::uint64_t>(literals, output.limit - stretch.output_size);
    for (const std::size_t end = at + count; at < end;) {
      ConstBytes bytes = input.from(at);
      if (bytes.empty()) return false;
      bytes = bytes.first(std::min(bytes.size(), end - at));
      if (output.window != nullptr) output.window->put(bytes, output.trust);
      stretch.output_size += bytes.size();
      at += bytes.size();
    }
    stretch.end = at;
    return require(count == literals);
  }

  bool take_offset(std::size_t& offset) {
    const ConstBytes bytes = input.from(at, lz4::offset_size);
    if (bytes.size() < lz4::offset_size) return false;
    offset = format::load<std::uint16_t>(bytes.data());
    at += lz4::offset_size;
    return true;
  }

  bool take_match(std::size_t offset, std::uint64_t length) {
    return require(check_offset(offset, stretch) == Status::ok &&
                   add_match(offset, length, stretch, output));
  }

  bool require(bool is_sound) {
    if (!is_sound) stretch.fault = Status::damaged_lz4;
    return is_sound;
  }
};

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
  Lz4Stretch walker{input, output};
  lz4::walk_sequences(walker);
  return walker.stretch;
}

// Unlike a slice, this drops a guess that meets a match with offset 0. The true guess is never
// dropped, so when one is left it is true, and has been since it last took in another.
GroupSearch find_certain_group(Survivors& input, std::size_t offset) {
  constexpr std::size_t slots = std::bit_ceil(format::max_group_size + 1);
  slice::GroupGuesses guesses;
  // For the guess at an offset, modulo the size: since where all its forerunners have agreed.
  std::array<std::size_t, slots> agreed_since{};
  for (std::size_t at = offset; at < offset + format::max_group_size; ++at) {
    agreed_since[at % slots] = at;
  }

  while (!guesses.are_one()) {
    const ConstBytes bytes = input.from(offset, format::max_group_size + 1);
    if (bytes.size() <= format::max_group_size) return {.offset = offset};
    const std::size_t size = possible_group_size(bytes);
    if (size != 0) {
      const bool merges = guesses.has(size);
      agreed_since[(offset + size) % slots] = merges ? offset + size : agreed_since[offset % slots];
    }
    offset += guesses.move_hindmost(size);
  }
  return {.found = true, .offset = agreed_since[offset % slots]};
}

}  // namespace pglz::toast

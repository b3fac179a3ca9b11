// A stretch of stream, taken apart into flat arrays.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "format/format.hpp"

namespace pglz::decode {

/// Of whole groups: the bytes that are neither control bytes nor an item's first or second.
[[gnu::always_inline]] constexpr std::size_t count_long_tags(std::size_t input_size,
                                                             std::size_t items, std::size_t tags) {
  return input_size - items / format::items_per_group - items - tags;
}

/// The items of some whole groups, as steps: a run of literals, then a match. The last step has
/// only literals, and offset 0.
struct StepBatch {
  /// The groups of a batch start within this many bytes.
  static constexpr std::size_t max_input = 1024;
  /// How far the vector kernels may read beyond those.
  static constexpr std::size_t read_margin = 32;

  /// Groups of short tags give the most steps, and groups without tags the most literals.
  static constexpr std::size_t max_groups_input = max_input - 1 + format::max_group_size;
  static constexpr std::size_t max_steps =
      max_groups_input * format::items_per_group /
          (1 + format::items_per_group * format::short_tag_size) +
      1;
  static constexpr std::size_t max_literals =
      max_groups_input * format::items_per_group / format::min_group_size;

  /// The arrays have room for a vector after the last of those, and start where vectors do.
  static constexpr std::size_t vector_size = 32;
  static constexpr std::size_t step_room = (max_input + 2 * vector_size) / format::short_tag_size;
  static constexpr std::size_t literal_room = max_input + 2 * vector_size;
  static_assert(step_room >= max_steps + vector_size && literal_room >= max_literals + vector_size);

  /// Where each column starts. They share an array so that one pointer reaches all of a step.
  /// `source` is the negated offset, `run` counts the literals, and `length` both those and the
  /// match. `run` comes last because the parser uses the word before it.
  static constexpr std::size_t source = 0;
  static constexpr std::size_t length = step_room;
  static constexpr std::size_t run = 2 * step_room;

  /// A step is regular if it is no longer than its offset, and has no more literals than this. So
  /// offset 0, and with it the last step, is never regular.
  static constexpr std::size_t block_size = 32;
  /// Set in the length of every other step.
  static constexpr std::int16_t irregular = INT16_MIN;

  alignas(vector_size) std::array<std::int16_t, 3 * step_room> columns;
  alignas(vector_size) std::array<std::uint8_t, literal_room> literals;

  std::size_t match_count;
  std::size_t literal_count;
  std::size_t input_size;
  std::size_t output_size;

  [[nodiscard, gnu::always_inline]] std::size_t run_at(std::size_t step) const {
    return static_cast<std::uint16_t>(columns[run + step]);
  }
  [[nodiscard, gnu::always_inline]] std::size_t length_at(std::size_t step) const {
    return static_cast<std::size_t>(columns[length + step] & ~irregular);
  }
  [[nodiscard, gnu::always_inline]] std::size_t offset_at(std::size_t step) const {
    return static_cast<std::size_t>(-std::ptrdiff_t{columns[source + step]});
  }
  [[nodiscard, gnu::always_inline]] std::size_t long_tags() const {
    return count_long_tags(input_size, match_count + literal_count, match_count);
  }

  /// Drops whole groups from the end until the input and the output are at most this long.
  void shorten(std::size_t max_input_size, std::size_t max_output_size);
  /// Drops some of the last step's literals, each of them one byte of the input.
  void drop_literals(std::size_t count);
  /// Makes the steps irregular that end in the last `size` bytes of the output.
  void mark_tail(std::size_t size);
  /// Whether the steps mostly alternate between two lengths.
  [[nodiscard]] bool is_periodic() const;

  /// These three fill a batch without vectors. It can be traced, but not replayed: no step is
  /// marked irregular.
  void clear();
  void add_literals(const std::uint8_t* bytes, std::size_t count);
  void add_match(std::size_t offset, std::size_t match_length);
};

/// What some whole groups add up to.
struct Extent {
  std::size_t input_size = 0;
  std::size_t output_size = 0;
  std::size_t literals = 0;
  std::size_t long_tags = 0;
  /// There is an offset of 0, or a tag is cut short.
  bool damaged = false;
};

}  // namespace pglz::decode

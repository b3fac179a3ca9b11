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

/// The items of some whole groups, as steps: a run of literals, then a match. The step after the
/// last match has only literals.
struct Batch {
  /// The groups of a batch start within this many bytes.
  static constexpr std::size_t max_input = 1024;
  /// How far the vector kernels may read beyond those.
  static constexpr std::size_t read_margin = 32;

  /// Each array has room for two more of the widest vectors, which are stored whole.
  static constexpr std::size_t vector_size = 32;
  static constexpr std::size_t step_room = max_input / format::short_tag_size + vector_size;
  static constexpr std::size_t literal_room = max_input + 2 * vector_size;

  /// Set in `length` where one fixed-size copy of literals and one of the match won't do.
  static constexpr std::int16_t irregular = INT16_MIN;

  using Column = std::array<std::int16_t, step_room>;

  alignas(vector_size) Column run;
  alignas(vector_size) Column length;
  /// The negated offset.
  alignas(vector_size) Column source;
  alignas(vector_size) std::array<std::uint8_t, literal_room> literals;

  std::size_t match_count;
  std::size_t literal_count;
  std::size_t input_size;
  std::size_t output_size;

  /// These three fill a batch without vectors, for tracing only: no step is marked irregular.
  void clear() {
    match_count = literal_count = input_size = output_size = 0;
    run[0] = 0;
  }
  void add_literals(const std::uint8_t* bytes, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) literals[literal_count++] = bytes[i];
    run[match_count] = static_cast<std::int16_t>(run_at(match_count) + count);
    output_size += count;
  }
  void add_match(std::size_t offset, std::size_t match_length) {
    source[match_count] = static_cast<std::int16_t>(-static_cast<int>(offset));
    length[match_count] = static_cast<std::int16_t>(match_length);
    run[++match_count] = 0;
    output_size += match_length;
  }

  [[nodiscard, gnu::always_inline]] std::size_t long_tags() const {
    return count_long_tags(input_size, match_count + literal_count, match_count);
  }
  [[nodiscard, gnu::always_inline]] std::size_t run_at(std::size_t step) const {
    return static_cast<std::uint16_t>(run[step]);
  }
  [[nodiscard, gnu::always_inline]] std::size_t length_at(std::size_t step) const {
    return static_cast<std::size_t>(length[step] & INT16_MAX);
  }
  [[nodiscard, gnu::always_inline]] std::size_t offset_at(std::size_t step) const {
    return static_cast<std::size_t>(-std::ptrdiff_t{source[step]});
  }
};

/// What some whole groups add up to.
struct Extent {
  std::size_t input_size = 0;
  std::size_t output_size = 0;
  std::size_t long_tags = 0;
  /// There is an offset of 0, or a tag is cut short.
  bool damaged = false;
};

/// Whether long tags are so common that betting against them doesn't pay: about one group in three.
[[gnu::always_inline]] inline bool are_many(std::size_t long_tags, std::size_t input_size) {
  constexpr std::size_t input_per_long_tag = 32;
  return long_tags * input_per_long_tag > input_size;
}

}  // namespace pglz::decode

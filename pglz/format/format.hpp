// The constants and the tag layout of a pglz stream. docs/format.md describes them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pglz::format {

inline constexpr std::size_t items_per_group = 8;
inline constexpr std::size_t max_offset = 4095;

inline constexpr std::size_t min_match = 3;
/// The low nibble of a tag's first byte. All ones announces a third byte.
inline constexpr std::uint8_t length_nibble = 0x0f;
inline constexpr std::size_t min_long_match = min_match + length_nibble;
inline constexpr std::size_t max_match = min_long_match + UINT8_MAX;

inline constexpr std::size_t short_tag_size = 2;
inline constexpr std::size_t long_tag_size = 3;

inline constexpr std::size_t min_group_size = 1 + items_per_group;
inline constexpr std::size_t max_group_size = 1 + items_per_group * long_tag_size;
inline constexpr std::size_t max_group_output = items_per_group * max_match;

/// No stream yields more than this many output bytes for each of its own.
inline constexpr std::size_t max_expansion = max_group_output / max_group_size + 1;

struct Tag {
  std::size_t offset;
  std::size_t length;
  std::size_t size;  ///< In the stream.
};

constexpr std::size_t tag_size(std::uint8_t first_byte) {
  return (first_byte & length_nibble) == length_nibble ? long_tag_size : short_tag_size;
}

/// Reads tag_size(bytes[0]) bytes.
constexpr Tag read_tag(const std::uint8_t* bytes) {
  const std::size_t offset = (std::size_t{bytes[0]} >> 4U << 8U) | bytes[1];
  const std::size_t length = min_match + (bytes[0] & length_nibble);
  if (length == min_long_match) return {offset, length + bytes[2], long_tag_size};
  return {offset, length, short_tag_size};
}

}  // namespace pglz::format

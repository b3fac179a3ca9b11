// The saved form of a seek index, version 1. docs/slices.md describes it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "decode/window.hpp"
#include "pglz/bytes.hpp"
#include "slice/fetcher.hpp"

namespace pglz::slice {

/// Header, windows, checkpoints, checksum, in this order. All numbers are little endian.
struct IndexHeader {
  static constexpr std::array<std::uint8_t, 8> magic = {0x89, 'p', 'g', 'l', 'z', 'i', 'd', 'x'};
  static constexpr std::uint32_t current_version = 1;
  static constexpr std::size_t saved_size = 48;

  std::uint32_t version = current_version;
  std::uint32_t ends_hash = 0;
  std::uint64_t stream_size = 0;
  std::uint64_t raw_size = 0;
  std::uint64_t spacing = 0;
  std::uint64_t stream_hash = 0;

  static IndexHeader load(const std::uint8_t* from);
  void save(std::uint8_t* to) const;

  /// There is a checkpoint at each multiple of the spacing above 0 and below the raw size.
  [[nodiscard]] std::uint64_t checkpoint_count() const {
    return raw_size == 0 ? 0 : (raw_size - 1) / spacing;
  }
};

struct Checkpoint {
  static constexpr std::size_t saved_size = 28;

  std::uint64_t input_position = 0;
  /// Where in the index the output bytes that later matches reach back for are kept.
  std::uint64_t window_position = 0;
  std::uint16_t window_size = 0;
  std::uint16_t control = 0;
  std::uint16_t pending_offset = 0;
  std::uint16_t pending_length = 0;
  std::uint32_t sample_hash = 0;

  static Checkpoint load(const std::uint8_t* from);
  void save(std::uint8_t* to) const;
};

inline constexpr std::size_t index_checksum_size = sizeof(std::uint64_t);
inline constexpr std::size_t empty_index_size = IndexHeader::saved_size + index_checksum_size;

/// The checksum of an index covers all that comes before it.
std::uint64_t index_checksum(ConstBytes index);

/// Hashes the few stream bytes that start at `position`.
std::uint32_t sample_hash(StreamFetcher& fetcher, std::size_t position);

/// Hashes the first and the last few bytes of the stream.
std::uint32_t ends_hash(StreamFetcher& fetcher);

}  // namespace pglz::slice

// Page checksums.
//
// The page is read as rows of 32 words, and each column of words is hashed on its own, from a seed
// of its own, with a variant of FNV-1a. The columns don't depend on each other, so a compiler turns
// a row into a few vector operations. Two rows of zeros follow, to stir the last real one. The 32
// hashes and the page's number are then combined by exclusive or, and reduced to 1..65535. A stored
// checksum of 0 therefore means that the page has none.
#include <algorithm>
#include <array>

#include "heap/page_layout.hpp"

namespace pglz::heap {
namespace {

constexpr std::size_t lane_count = 32;
constexpr std::size_t row_size = lane_count * toast::word_size;
using Lanes = std::array<std::uint32_t, lane_count>;

/// PostgreSQL chose them at random.
constexpr Lanes seeds = {
    0x5b1f36e9, 0xb8525960, 0x02ab50aa, 0x1de66d2a, 0x79ff467a, 0x9bb9f8a3, 0x217e7cd2, 0x83e13d2c,
    0xf8d4474f, 0xe39eb970, 0x42c6ae16, 0x993216fa, 0x7b093b5d, 0x98daff3c, 0xf718902a, 0x0b1c9cdb,
    0xe58f764b, 0x187636bc, 0x5d7b3bb1, 0xe73de7de, 0x92bec979, 0xcca6c0b2, 0x304a0979, 0x85aa43d4,
    0x783125bb, 0x6ca8eaa2, 0xe407eac6, 0x4b5cfc3e, 0x9fbf8c76, 0x15ca20be, 0xf2ca9fd3, 0x959bd756};
constexpr std::uint32_t fnv_prime = 16777619;
/// Brings the high bits down, which multiplication alone never does.
constexpr unsigned fold_shift = 17;
constexpr std::array<std::uint8_t, 2 * row_size> closing_rows{};

/// The lanes are passed by value, so that the compiler knows that the rows can't overlap them.
template <std::endian Order>
Lanes absorb(Lanes lanes, ConstBytes rows) {
  for (std::size_t at = 0; at < rows.size(); at += row_size) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const std::uint32_t mixed =
          lanes[lane] ^ format::load<std::uint32_t, Order>(&rows[at + lane * toast::word_size]);
      lanes[lane] = mixed * fnv_prime ^ mixed >> fold_shift;
    }
  }
  return lanes;
}

template <std::endian Order>
unsigned checksum(ConstBytes page, std::uint32_t page_number) {
  // The checksum's own place counts as zeros.
  std::array<std::uint8_t, row_size> first_row{};
  std::copy_n(page.data(), row_size, first_row.data());
  std::fill_n(&first_row[page_checksum_at], sizeof(std::uint16_t), 0);

  Lanes lanes = absorb<Order>(seeds, first_row);
  lanes = absorb<Order>(lanes, page.subspan(row_size));
  std::uint32_t combined = page_number;
  for (const std::uint32_t lane : absorb<Order>(lanes, closing_rows)) combined ^= lane;
  return combined % UINT16_MAX + 1;
}

}  // namespace

Result check_checksum(ConstBytes page, std::uint32_t page_number, const Format& format) noexcept {
  if (const Result extent = check_extent(page, format); !extent) return extent;
  page = page.first(format.page_size);
  const unsigned stored = half_word_at(page, page_checksum_at, format);
  if (stored == 0) return {};
  const unsigned computed = format.byte_order == toast::ByteOrder::big
                                ? checksum<std::endian::big>(page, page_number)
                                : checksum<std::endian::little>(page, page_number);
  if (computed != stored) return {Status::wrong_checksum, 0, page_checksum_at};
  return {Status::ok, page.size()};
}

}  // namespace pglz::heap

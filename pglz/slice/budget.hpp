// Bounds how far a trace may fall behind decoding. It earns what decoding would have cost for each
// block that it passes, and pays for its own work.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pglz::slice {

/// Rough costs, in CPU cycles. Only their ratios matter, and only to speed.
namespace cost {
inline constexpr std::uint64_t decode_input_byte = 3;
inline constexpr std::uint64_t measure_input_byte = 1;
inline constexpr std::uint64_t parse_input_byte = 1;
inline constexpr std::uint64_t resync_input_byte = 3;
/// Where the stream is behind a read function, such as a TOAST table's.
inline constexpr std::uint64_t fetch_input_byte = 1;
/// Following one wanted byte, or several in a row, through one item.
inline constexpr std::uint64_t hop = 30;

constexpr std::uint64_t decode(std::uint64_t input_size, std::uint64_t output_size) {
  constexpr std::uint64_t copied_per_cycle = 8;
  // Output beyond this ratio is mostly long runs, which a slice passes over without copying.
  constexpr std::uint64_t max_copied_ratio = 16;
  return decode_input_byte * input_size +
         std::min(output_size, max_copied_ratio * input_size) / copied_per_cycle;
}
}  // namespace cost

class TraceBudget {
 public:
  void grant(std::uint64_t cycles) { left_ += cycles; }

  void limit(std::uint64_t cycles) { left_ = std::min(left_, cycles); }

  /// Returns false, and spends nothing, if there isn't that much left.
  [[nodiscard]] bool spend(std::uint64_t cycles) {
    if (cycles > left_) return false;
    left_ -= cycles;
    return true;
  }

  [[nodiscard]] std::uint64_t left() const { return left_; }

 private:
  std::uint64_t left_ = 0;
};

}  // namespace pglz::slice

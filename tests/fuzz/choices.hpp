// What every fuzz target is made of: choices drawn from its input, and a check that aborts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "pglz/bytes.hpp"
#include "pglz/runtime.hpp"
#include "support/tested_kernels.hpp"

#define ENSURE(...) \
  ::pglz::fuzz::ensure(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace pglz::fuzz {

inline void ensure(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  std::abort();
}

/// Draws from the end of the input, so that its start can be a real stream, datum or dump. An input
/// that is used up gives zeros. A change in the order of a target's draws changes what its kept
/// inputs mean: add new draws last.
class Choices {
 public:
  explicit Choices(ConstBytes input) : rest_(input) {}

  std::uint8_t byte() {
    if (rest_.empty()) return 0;
    const std::uint8_t last = rest_.back();
    rest_ = rest_.first(rest_.size() - 1);
    return last;
  }

  bool flag() { return byte() % 2 != 0; }

  /// `count` is at most 256.
  std::size_t below(std::size_t count) { return byte() % count; }

  /// Below 2^bits, with each order of magnitude as likely as the next. `bits` is at most 24.
  std::size_t size(std::size_t bits) {
    const std::size_t width = below(bits + 1);
    std::size_t number = 0;
    for (std::size_t drawn = 0; drawn < bits; drawn += 8) number = number << 8U | byte();
    return number & ((std::size_t{1} << width) - 1);
  }

  void select_any_kernel() {
    ENSURE(
        test::select_tested_kernel(test::tested_kernels()[below(test::tested_kernels().size())]));
  }

  /// All that has not been drawn.
  [[nodiscard]] ConstBytes rest() const { return rest_; }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(rest_.data()), rest_.size()};
  }

 private:
  ConstBytes rest_;
};

/// What output buffers hold beforehand. A result that differs between the two shows old memory.
inline constexpr std::uint8_t fills[] = {0x00, 0xa5};

}  // namespace pglz::fuzz

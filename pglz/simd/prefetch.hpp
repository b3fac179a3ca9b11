#pragma once

#include <cstddef>
#include <cstdint>

namespace pglz::simd {

inline constexpr std::size_t cache_line = 64;

/// Asks for the cache lines of the `Size` bytes that start `ahead` bytes after `bytes`. A prefetch
/// never faults, so the address may lie outside any buffer.
template <std::size_t Size>
[[gnu::always_inline]] inline void prefetch(const std::uint8_t* bytes, std::uintptr_t ahead) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(bytes) + ahead;
#pragma GCC unroll 16
  for (std::size_t at = 0; at < Size; at += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + at));
  }
}

}  // namespace pglz::simd

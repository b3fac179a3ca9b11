// Unaligned integers in either byte order, and objects placed in the caller's memory.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "pglz/bytes.hpp"

namespace pglz::format {

/// Converts between the machine's byte order and `Order`.
template <std::endian Order, class Unsigned>
[[gnu::always_inline]] constexpr Unsigned in_order(Unsigned value) {
  if constexpr (Order == std::endian::native) {
    return value;
  } else if constexpr (sizeof(Unsigned) == sizeof(std::uint16_t)) {
    return __builtin_bswap16(value);
  } else if constexpr (sizeof(Unsigned) == sizeof(std::uint32_t)) {
    return __builtin_bswap32(value);
  } else {
    return __builtin_bswap64(value);
  }
}

template <class Unsigned, std::endian Order = std::endian::little>
[[gnu::always_inline]] inline Unsigned load(const std::uint8_t* from) {
  Unsigned value;
  std::memcpy(&value, from, sizeof value);
  return in_order<Order>(value);
}

template <class Unsigned, std::endian Order = std::endian::little>
[[gnu::always_inline]] inline void store(std::uint8_t* to, Unsigned value) {
  value = in_order<Order>(value);
  std::memcpy(to, &value, sizeof value);
}

/// The bytes that always hold `count` objects, wherever they start.
template <class Object>
constexpr std::size_t room_for(std::size_t count = 1) {
  return count * sizeof(Object) + alignof(Object) - 1;
}

/// Cuts aligned room for `count` objects off the front of `memory`. Null if it is too small.
template <class Object>
Object* carve(MutableBytes& memory, std::size_t count = 1) {
  const std::size_t padding = -reinterpret_cast<std::uintptr_t>(memory.data()) % alignof(Object);
  if (memory.size() < padding || (memory.size() - padding) / sizeof(Object) < count) return nullptr;
  void* room = memory.data() + padding;
  memory = memory.subspan(padding + count * sizeof(Object));
  return static_cast<Object*>(room);
}

}  // namespace pglz::format

// The spans through which the library sees the caller's buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>

namespace pglz {

/// A span of bytes that any contiguous container of one-byte elements converts to: std::string,
/// std::vector<std::byte>, std::span<const char> and so on. An array counts whole, so a string
/// literal brings its final zero.
template <class Byte>
class ByteSpan : public std::span<Byte> {
  using Pointer = std::conditional_t<std::is_const_v<Byte>, const void*, void*>;

 public:
  constexpr ByteSpan() noexcept = default;

  ByteSpan(Pointer data, std::size_t size) noexcept
      : std::span<Byte>(static_cast<Byte*>(data), size) {}

  template <
      class Container,
      class Element = std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))>,
      class = std::enable_if_t<sizeof(Element) == 1 && std::is_convertible_v<Element*, Pointer>>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): copying through it is a plain copy.
  ByteSpan(Container&& container) noexcept : ByteSpan(std::data(container), std::size(container)) {}
};

using ConstBytes = ByteSpan<const std::uint8_t>;
using MutableBytes = ByteSpan<std::uint8_t>;

/// Stands for a size that the caller doesn't know.
inline constexpr std::size_t unknown_size = SIZE_MAX;

}  // namespace pglz

// Vectors of text. A *mask* is a vector with 0xff in the lanes that something is true of, and 0 in
// the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "text/characters.hpp"

namespace pglz::text {

/// `Isa` is one of the types of simd/x86.hpp and simd/neon.hpp.
template <class Isa>
struct Vectors : Isa {
  using Vector = typename Isa::WideBytes;
  static constexpr std::size_t width = Vector::size;

  /// Loops ask their question of a *stride* of several vectors at once. That takes fewer branches,
  /// and their answer changes less often.
  static constexpr std::size_t stride = 4 * width;

  [[gnu::always_inline]] static Vector load(const std::uint8_t* from) {
    return Vector::load_unaligned(from);
  }
  [[gnu::always_inline]] static Vector each(std::uint8_t byte) { return Vector(byte); }

  [[gnu::always_inline]] static Vector is(Vector bytes, std::uint8_t wanted) {
    return Isa::equal_bytes(bytes, each(wanted));
  }
  [[gnu::always_inline]] static Vector at_least(Vector bytes, std::uint8_t least) {
    return Isa::equal_bytes(xsimd::max(bytes, each(least)), bytes);
  }

  /// Whether the mask that `test` makes of a vector is set anywhere in a stride.
  template <class Test>
  [[gnu::always_inline]] static bool any_in_stride(const std::uint8_t* from, const Test& test) {
    const Vector first_half = test(load(from)) | test(load(from + width));
    return Isa::byte_bits(first_half | test(load(from + 2 * width)) |
                          test(load(from + 3 * width))) != 0;
  }

  /// The mask of control characters, quotes and backslashes.
  [[gnu::always_inline]] static Vector needs_json_escape(Vector bytes) {
    return Isa::less_signed(bytes ^ load(json_test.flipped), load(json_test.bound)) |
           Isa::equal_bytes(bytes, load(json_test.backslash));
  }

  /// Copies a vector, and returns how many bytes at its start need no escape in JSON.
  [[gnu::always_inline]] static std::size_t copy_json(const std::uint8_t* from, std::uint8_t* to) {
    const Vector bytes = load(from);
    bytes.store_unaligned(to);
    return Isa::bytes_before(needs_json_escape(bytes));
  }
};

}  // namespace pglz::text

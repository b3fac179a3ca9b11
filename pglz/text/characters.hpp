// What the plain routines and the vector ones both know about characters.
#pragma once

#include <array>
#include <cstdint>

namespace pglz::text {

inline constexpr std::uint8_t last_ascii = 0x7f;

/// The least byte of UTF-8 that continues a character, that starts one of two, three or four bytes,
/// and that does neither.
inline constexpr std::uint8_t first_continuation = 0x80;
inline constexpr std::uint8_t first_of_2 = 0xc0;
inline constexpr std::uint8_t first_of_3 = 0xe0;
inline constexpr std::uint8_t first_of_4 = 0xf0;
inline constexpr std::uint8_t first_of_none = 0xf8;

constexpr bool continues(std::uint8_t byte) {
  return byte >= first_continuation && byte < first_of_2;
}

/// A byte of the text matches `wanted` if it equals that once these bits are set in it.
constexpr std::uint8_t case_bit(std::uint8_t wanted, bool fold_ascii) {
  return fold_ascii && wanted >= 'a' && wanted <= 'z' ? 'a' - 'A' : 0;
}

/// One entry for each value of four bits, which is what a shuffle can look up.
using NibbleTable = std::array<std::uint8_t, 16>;

/// The letter that stands for a control character after a backslash, or 0. The last has none.
inline constexpr NibbleTable json_letters = {0,   0,   0,   0, 0,   0,   0, 0,
                                             'b', 't', 'n', 0, 'f', 'r', 0, 0};
inline constexpr NibbleTable copy_letters = {0,   0,   0,   0,   0,   0,   0, 0,
                                             'b', 't', 'n', 'v', 'f', 'r', 0, 0};

inline constexpr NibbleTable hex_digits = {'0', '1', '2', '3', '4', '5', '6', '7',
                                           '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};

/// The constants with which a vector is tested for what JSON escapes. They are defined out of the
/// compiler's sight, because gcc would build them anew for each string, which doubles its cost.
struct alignas(32) JsonTest {
  std::uint8_t flipped[32];
  std::uint8_t bound[32];
  std::uint8_t backslash[32];
};
extern const JsonTest json_test [[gnu::visibility("hidden")]];

}  // namespace pglz::text

// The routines on decoded text, as one kernel has them. libpglz_text.h says what each does.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "simd/kernel.hpp"

namespace pglz::text {

inline constexpr std::size_t not_found = SIZE_MAX;

/// What the escaping routines may write beyond the longest possible result.
inline constexpr std::size_t padding = 64;
/// As in \u001f.
inline constexpr std::size_t longest_json_escape = 6;

using FourBytes = std::array<std::uint8_t, 4>;

struct Routines {
  std::size_t (*ascii_size)(ConstBytes text);
  std::size_t (*skip_utf8)(ConstBytes text, std::size_t& count);
  std::size_t (*find)(ConstBytes text, ConstBytes word, bool fold_ascii);
  std::size_t (*find_any)(ConstBytes text, FourBytes bytes);
  // These return the end of what they wrote.
  std::uint8_t* (*escape_json)(ConstBytes text, std::uint8_t* out);
  std::uint8_t* (*escape_copy)(ConstBytes text, std::uint8_t* out, std::uint8_t delimiter);
  std::uint8_t* (*escape_csv)(ConstBytes text, std::uint8_t* out, std::uint8_t quote,
                              std::uint8_t escape);
  std::uint8_t* (*hex)(ConstBytes bytes, std::uint8_t* out);
};

/// The plain ones go byte by byte, and are the specification of the others.
extern const Routines plain_routines, ssse3_routines, avx2_routines, neon_routines;

inline const Routines& active_routines() {
  [[maybe_unused]] const simd::Comparer comparer = simd::active_kernel().comparer;
#if defined(PGLZ_X86_KERNELS)
  if (comparer == simd::Comparer::avx2) return avx2_routines;
  if (comparer == simd::Comparer::baseline) return ssse3_routines;
#elif defined(PGLZ_NEON_KERNEL)
  if (comparer == simd::Comparer::baseline) return neon_routines;
#endif
  return plain_routines;
}

}  // namespace pglz::text

// Decodes an lz4 block, whole or in stretches.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/result.hpp"

namespace pglz::toast::lz4 {

/// How far back a match can reach.
inline constexpr std::size_t history_size = std::size_t{64} * 1024;

/// The format has rules for the last 12 bytes of a block, and liblz4 checks them only in a call
/// that decodes to the end. So no other stretch may end within this many bytes of it.
inline constexpr std::size_t ending_size = 64;

/// How much of the block and of the value a stretch is given.
enum class Reach {
  part_of_input,  ///< More input follows.
  all_input,      ///< The input ends with the block, but the output before the value does.
  to_the_end,
};

struct Stretch {
  /// `size` bytes of the output are decoded, and nothing of use beyond them.
  Result result;
  /// The sequences that are finished. The next stretch starts after them.
  std::size_t settled_input = 0;
  std::size_t settled_output = 0;
};

bool is_built_in();

/// `input` starts with a sequence, and `history` bytes of earlier output precede `output`. It
/// fills `output` unless the input runs out first. Sizes are at most max_value_size.
Stretch decode(ConstBytes input, MutableBytes output, std::size_t history, Reach reach);

}  // namespace pglz::toast::lz4

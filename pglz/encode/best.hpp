// Level::best: the smallest exact stream.
#pragma once

#include <cstddef>

#include "encode/stream_writer.hpp"
#include "pglz/bytes.hpp"

namespace pglz::encode {

/// How many undecided steps the parser holds before it settles on a path that may be 25 bits too
/// long. There is at most one for each input byte.
inline constexpr std::size_t default_max_steps = std::size_t{1} << 21U;

std::size_t best_memory_size(std::size_t input_size);

/// `memory` holds best_memory_size() bytes. Returns false if the stream doesn't fit.
bool compress_best(ConstBytes input, StreamWriter& writer, MutableBytes memory,
                   std::size_t max_steps = default_max_steps);

}  // namespace pglz::encode

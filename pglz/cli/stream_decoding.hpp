// Decoding a pglz stream of any size in fixed memory.
#pragma once

#include <algorithm>
#include <string_view>

#include "io/buffer.hpp"
#include "pglz/stream.hpp"

namespace pglz::cli {

/// Passes the pieces that `input`, which has a Reader's peek() and skip(), decodes to. Ends with
/// Status::cancelled if `take` returns false.
template <class Input, class Take>
Result decode_stream(Input& input, std::size_t raw_size, Take take) {
  // Stays in the second-level cache between decoding and writing.
  constexpr std::size_t piece_size = std::size_t{128} * 1024;
  StreamDecoder decoder(raw_size);
  Buffer piece(std::clamp<std::size_t>(raw_size, 1, piece_size));
  for (;;) {
    const std::string_view stream = input.peek();
    const StreamDecoder::Step step = decoder.decode(stream, piece);
    if (step.status == Status::out_of_memory) throw std::bad_alloc();
    input.skip(step.consumed);
    if (!take(piece.view().substr(0, step.written))) return {Status::cancelled};
    if (step.status != Status::ok || (stream.empty() && step.written < piece.size())) break;
  }
  return decoder.finish();
}

}  // namespace pglz::cli

// Decoding a whole stream, or its start, from memory.
//
// These functions treat the stream as untrusted, need no padding, allocate nothing, and may run on
// any number of threads. Input and output must not overlap.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"

namespace pglz {

/// Decodes `stream`, whose raw size is `output.size()`. Succeeds exactly where PostgreSQL's
/// complete mode does. After a failure the first `size` bytes of `output` are the valid prefix, and
/// the rest is unspecified.
LIBPGLZ_API Result decompress(ConstBytes stream, MutableBytes output) noexcept;

/// Decodes until `output` is full or the stream ends between two items, as PostgreSQL's partial
/// mode does. The first `size` bytes of `output` are valid, and the rest is unspecified.
LIBPGLZ_API Result decompress_prefix(ConstBytes stream, MutableBytes output) noexcept;

/// How many stream bytes always suffice for the first `prefix_size` output bytes.
LIBPGLZ_API std::size_t prefix_input_bound(std::size_t prefix_size,
                                           std::size_t stream_size) noexcept;

/// Gives the result of decompress() without an output buffer, except that a last match that runs
/// past `raw_size` is reported as Status::overshoot. Without a raw size it checks every item, and
/// `size` is what they add up to.
LIBPGLZ_API Result validate(ConstBytes stream, std::size_t raw_size = unknown_size) noexcept;

}  // namespace pglz

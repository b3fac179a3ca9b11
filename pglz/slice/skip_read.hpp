// Reads that skip decoding: they find the slice by measuring blocks, and trace its bytes back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "slice/reader.hpp"

namespace pglz::slice {

/// The scratch memory that these reads need.
std::size_t skip_scratch_size(std::size_t stream_size);

// Both fill all of `output`, which is not empty, or return false: then the caller decodes. With no
// `scratch` they allocate.

/// From `offset` on.
bool skip_from_start(Reader& reader, std::size_t offset, MutableBytes output, MutableBytes scratch);

/// From `distance` bytes before the end on, giving up after `allowance` cycles of wasted work.
bool skip_from_end(Reader& reader, std::size_t distance, MutableBytes output, MutableBytes scratch,
                   std::uint64_t allowance);

/// What a trace may waste, if decoding instead would take this much input.
std::uint64_t trace_allowance(std::size_t input_size);

}  // namespace pglz::slice

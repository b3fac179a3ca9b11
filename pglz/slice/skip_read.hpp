// Reads that skip decoding: they find the slice by measuring blocks, and trace its bytes back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "slice/fetcher.hpp"
#include "slice/forward.hpp"

namespace pglz::slice {

/// The scratch memory that these reads need.
std::size_t skip_scratch_size(std::size_t stream_size);

/// What a trace may lose against decoding, if decoding instead would take this much input.
std::uint64_t trace_allowance(std::size_t input_size);

/// `decoder` is decoding from the start of the stream, and still is after a failure, but may have
/// moved. With no `scratch` a read allocates. `output` is not empty.
struct SkipRead {
  StreamFetcher& fetcher;
  ForwardDecoder& decoder;
  MutableBytes scratch;
  MutableBytes output;

  /// Both fill all of `output`, or return false: then the caller decodes, which names any damage.
  [[nodiscard]] bool from_start(std::size_t offset) const;
  [[nodiscard]] bool from_end(std::size_t distance, std::uint64_t allowance) const;
};

}  // namespace pglz::slice

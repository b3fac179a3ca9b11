#include "pglz/slice.hpp"

#include <algorithm>

#include "slice/forward.hpp"
#include "slice/index_read.hpp"

namespace pglz {

std::size_t slice_scratch_size(std::size_t /*stream_size*/) noexcept {
  return 0;
}

Result decompress_range(const Source& stream, Place begin, Place end, MutableBytes output,
                        const ReadOptions& options) noexcept {
  slice::Reader reader(stream, options.cancel);
  if (options.index != nullptr && options.index->saved().empty()) return {Status::invalid_argument};
  std::size_t size = options.index != nullptr ? options.index->raw_size() : options.raw_size;
  if (size == unknown_size && (begin.counted_from_end || end.counted_from_end)) {
    slice::ForwardDecoder decoder(reader);
    decoder.skip_to(SIZE_MAX);
    size = decoder.position();
  }
  const auto resolve = [&](Place place) {
    const std::size_t distance = std::min(place.distance, size);
    return place.counted_from_end ? size - distance : distance;
  };
  const std::size_t offset = resolve(begin);
  output = output.first(std::min(output.size(), std::max(offset, resolve(end)) - offset));
  std::size_t written = 0;
  if (options.index != nullptr) {
    written = slice::read_with_index(reader, options.index->saved(), offset, output);
  } else if (!output.empty()) {
    written = slice::ForwardDecoder(reader).read(offset, output);
  }
  return reader.failed() ? reader.failure() : Result{.size = written};
}

Result decompress_slice(const Source& stream, std::size_t offset, MutableBytes output,
                        const ReadOptions& options) noexcept {
  return decompress_range(stream, from_start(offset), from_start(SIZE_MAX), output, options);
}

Result decompress_suffix(const Source& stream, MutableBytes output,
                         const ReadOptions& options) noexcept {
  return decompress_range(stream, from_end(output.size()), from_end(0), output, options);
}

}  // namespace pglz

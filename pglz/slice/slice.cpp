#include "pglz/slice.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "decode/advance.hpp"
#include "format/format.hpp"
#include "pglz/decode.hpp"
#include "slice/index_read.hpp"
#include "slice/plan.hpp"
#include "slice/skip_read.hpp"

namespace pglz {
namespace {

/// A slice that ends within this many bytes is simply decoded to the stack.
constexpr std::size_t near_start = slice::StreamFetcher::memory_size;

Result without_partial_output(const Result& result) {
  return result ? result : Result{result.status, 0, result.position};
}

[[gnu::noinline]] Result read_near_start(ConstBytes stream, std::size_t offset,
                                         MutableBytes output) {
  alignas(simd::cache_line) std::array<std::uint8_t, near_start> prefix;
  const std::size_t end = offset + output.size();
  const MutableBytes room(prefix.data(), std::min(near_start, end + decode::useful_spare));
  const Result result = decode::finish_start(stream, decode::cursor_for_start(stream, room, end));
  if (!result || result.size <= offset) return {result.status, 0, result.position};
  std::memcpy(output.data(), &prefix[offset], result.size - offset);
  return {.size = result.size - offset};
}

/// The whole value is near the start.
[[gnu::noinline]] Result read_end_of_small(ConstBytes stream, MutableBytes output) {
  alignas(simd::cache_line) std::array<std::uint8_t, near_start> value;
  const Result result = decompress_prefix(stream, value);
  if (!result) return without_partial_output(result);
  const std::size_t size = std::min(output.size(), result.size);
  std::memcpy(output.data(), value.data() + (result.size - size), size);
  return {.size = size};
}

std::size_t read_range(slice::StreamFetcher& fetcher, Place begin, Place end, MutableBytes output,
                       ReadOptions options) {
  if (options.index != nullptr) {
    const auto [offset, size] = locate(begin, end, options.index->raw_size(), output.size());
    return slice::read_with_index(fetcher, options.index->saved(), offset, output.first(size));
  }
  if (output.empty()) return 0;
  if (options.raw_size == unknown_size) {
    if (begin.counted_from_end && end.counted_from_end) {
      if (begin.distance <= end.distance) return 0;
      return slice::read_from_end(fetcher, begin.distance, end.distance, output, options);
    }
    if (begin.counted_from_end || (end.counted_from_end && end.distance != 0)) {
      options.raw_size = slice::find_raw_size(fetcher);
    }
  }
  const auto [offset, size] = locate(begin, end, options.raw_size, output.size());
  return size == 0 ? 0 : slice::read_from_start(fetcher, offset, output.first(size), options);
}

}  // namespace

std::size_t slice_scratch_size(std::size_t stream_size) noexcept {
  return slice::skip_scratch_size(stream_size);
}

// Not inlined, so that its memory is never on the stack together with that of a quicker read.
[[gnu::noinline]] Result decompress_range(const Source& stream, Place begin, Place end,
                                          MutableBytes output,
                                          const ReadOptions& options) noexcept {
  if (options.index != nullptr && options.index->saved().empty()) return {Status::invalid_argument};
  slice::StreamFetcher fetcher(stream, options.cancel);
  const std::size_t size = read_range(fetcher, begin, end, output, options);
  return fetcher.failed() ? fetcher.failure() : Result{.size = size};
}

Result decompress_slice(const Source& stream, std::size_t offset, MutableBytes output,
                        const ReadOptions& options) noexcept {
  // The quickest reads would notice the cost of making a plan.
  if (stream.data() != nullptr && options.index == nullptr) {
    const ConstBytes bytes(stream.data(), stream.size());
    output =
        output.first(locate(from_start(offset), from_end(0), options.raw_size, output.size()).size);
    if (output.empty()) return {};
    // Decoding in place may write beyond a short result, so it is for slices that are sure to fill.
    const std::size_t least_raw_size =
        options.raw_size != unknown_size ? options.raw_size : bytes.size() / 2;
    if (offset == 0 && output.size() <= least_raw_size && options.cancel.requested == nullptr) {
      return without_partial_output(decompress_prefix(bytes, output));
    }
    if (offset + output.size() <= near_start) return read_near_start(bytes, offset, output);
  }
  return decompress_range(stream, from_start(offset), from_end(0), output, options);
}

Result decompress_suffix(const Source& stream, MutableBytes output,
                         const ReadOptions& options) noexcept {
  if (stream.data() != nullptr && options.index == nullptr && options.raw_size == unknown_size &&
      stream.size() <= near_start / format::max_expansion && !output.empty()) {
    return read_end_of_small({stream.data(), stream.size()}, output);
  }
  return decompress_range(stream, from_end(output.size()), from_end(0), output, options);
}

}  // namespace pglz

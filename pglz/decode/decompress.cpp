#include <algorithm>

#include "decode/advance.hpp"
#include "format/format.hpp"
#include "pglz/decode.hpp"

namespace pglz {
namespace {

[[gnu::always_inline]] inline Result decode_from_start(ConstBytes stream, MutableBytes output,
                                                       bool complete) {
  decode::Cursor cursor{.in = stream.data(),
                        .in_end = stream.data() + stream.size(),
                        .history = output.data(),
                        .out = output.data(),
                        .out_end = output.data() + output.size()};
  if (complete) cursor.trend = decode::overall_trend(stream.size(), output.size());
  Status status = decode::advance(cursor);
  if (complete && status == Status::ok) {
    if (cursor.out != cursor.out_end) status = Status::truncated_stream;
    if (cursor.in != cursor.in_end) status = Status::trailing_input;
  }
  const auto size = static_cast<std::size_t>(cursor.out - output.data());
  if (status == Status::ok) return {.size = size};
  return {status, size, static_cast<std::size_t>(cursor.in - stream.data())};
}

}  // namespace

Result decompress(ConstBytes stream, MutableBytes output) noexcept {
  return decode_from_start(stream, output, true);
}

Result decompress_prefix(ConstBytes stream, MutableBytes output) noexcept {
  return decode_from_start(stream, output, false);
}

std::size_t prefix_input_bound(std::size_t prefix_size, std::size_t stream_size) noexcept {
  if (prefix_size >= stream_size) return stream_size;
  // At worst the prefix is all literals, but for a last byte that starts a long tag.
  const std::size_t control_bytes =
      prefix_size / format::items_per_group + (prefix_size % format::items_per_group != 0 ? 1 : 0);
  const std::size_t overhead = control_bytes + format::long_tag_size - 1;
  return prefix_size + std::min(overhead, stream_size - prefix_size);
}

}  // namespace pglz

#include <algorithm>
#include <array>

#include "decode/advance.hpp"
#include "decode/item_loop.hpp"
#include "format/format.hpp"
#include "pglz/decode.hpp"

namespace pglz {

Result decompress(ConstBytes stream, MutableBytes output) noexcept {
  decode::Cursor cursor{.in = stream.data(),
                        .in_end = stream.data() + stream.size(),
                        .history = output.data(),
                        .out = output.data(),
                        .out_end = output.data() + output.size(),
                        .trend = decode::overall_trend(stream.size(), output.size())};
  Status status = decode::advance(cursor);
  if (status == Status::ok) {
    if (cursor.out != cursor.out_end) status = Status::truncated_stream;
    if (cursor.in != cursor.in_end) status = Status::trailing_input;
  }
  const auto size = static_cast<std::size_t>(cursor.out - output.data());
  if (status == Status::ok) return {.size = size};
  return {status, size, static_cast<std::size_t>(cursor.in - stream.data())};
}

Result decompress_prefix(ConstBytes stream, MutableBytes output) noexcept {
  // Up to this size, vectors gain less than it costs to call a kernel, and a copy costs less than
  // to keep the last matches within the output.
  constexpr std::size_t short_prefix = 512;
  if (output.size() > short_prefix) {
    return decode::finish_start(stream, decode::cursor_for_start(stream, output, output.size()));
  }
  simd::prefetch<2 * simd::cache_line>(stream.data(), simd::cache_line);
  alignas(simd::cache_line) std::array<std::uint8_t, short_prefix + decode::useful_spare> room;
  decode::Cursor cursor = decode::cursor_for_start(stream, room, output.size());
  decode::run_item_loop<decode::PortableCopy>(cursor, cursor.in_end);
  const Result result = cursor.out >= room.data() + output.size()
                            ? Result{.size = output.size()}
                            : decode::finish_start(stream, cursor);
  std::copy_n(room.data(), result.size, output.data());
  return result;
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

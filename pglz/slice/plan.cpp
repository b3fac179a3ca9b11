#include "slice/plan.hpp"

#include <algorithm>

#include "decode/scan.hpp"
#include "slice/budget.hpp"
#include "slice/forward.hpp"
#include "slice/skip_read.hpp"

namespace pglz::slice {
namespace {

/// Tracing text takes some 100 KB of it, at nearly the cost of decoding. A scan pays only beyond
/// that.
constexpr std::size_t min_scan_distance = std::size_t{256} * 1024;

/// With this much output for each input byte, scanning is hardly faster than decoding, and a trace
/// usually goes all the way to the start.
constexpr std::size_t repetitive_ratio = 8;

/// What a read from the end may lose against decoding; 0 if it isn't worth trying.
std::uint64_t allowance_from_end(const StreamFetcher& fetcher, std::size_t distance,
                                 std::size_t raw_size) {
  const std::size_t size = fetcher.size();
  // An unknown raw size is at least 8/9 of the stream's.
  const std::size_t value_size = raw_size != unknown_size ? raw_size : size;
  if (distance > value_size / 2) return 0;
  // Decoding would stop at the slice.
  const auto before_slice =
      static_cast<std::size_t>(size - size * (std::uint64_t{16} * distance / value_size) / 16);
  // Resynchronising and tracing through the last two blocks cost about this much.
  constexpr std::uint64_t shortest_trace = 12'000;

  if (fetcher.in_memory()) {
    // Tracing text costs as much as decoding 256 KB of it, so a smaller value could only lose.
    constexpr std::size_t small_value = std::size_t{300} * 1024;
    const std::uint64_t allowance = trace_allowance(before_slice);
    return value_size > small_value && allowance >= shortest_trace ? allowance : 0;
  }
  // A trace that ends soon saves fetches too, so it may lose a quarter of those.
  const std::uint64_t allowance =
      trace_allowance(before_slice) + cost::fetch_input_byte * before_slice / 4;
  return allowance >= shortest_trace ? allowance : 0;
}

bool try_from_end(const SkipRead& read, std::size_t distance, std::size_t raw_size) {
  const std::uint64_t allowance = allowance_from_end(read.fetcher, distance, raw_size);
  return allowance != 0 && read.from_end(distance, allowance);
}

/// Decodes for as long as the data is repetitive, and then tries to skip the rest of the way.
std::size_t read_forwards(const SkipRead& read, std::size_t offset) {
  ForwardDecoder& decoder = read.decoder;
  // A scan can't tell an offset that reaches before the start, so decode at least that far.
  constexpr std::size_t sample = std::size_t{36} * 1024;
  while (decoder.position() < offset / 2 && offset - decoder.position() >= min_scan_distance &&
         decoder.skip_to(decoder.position() + sample)) {
    if (decoder.position() / repetitive_ratio >= decoder.input_position()) continue;
    if (read.from_start(offset)) return read.output.size();
    break;
  }
  return decoder.read(offset, read.output);
}

/// Returns the last bytes of the value: a whole window of them, if it has as many.
ConstBytes decode_to_end(StreamFetcher& fetcher, ForwardDecoder& decoder) {
  if (decoder.skip_to(SIZE_MAX)) fetcher.fail(Status::too_large, decoder.input_position());
  return decoder.window().recent_output();
}

/// Decodes from the start, since only that can name the first damage.
std::size_t report_damage(StreamFetcher& fetcher) {
  ForwardDecoder decoder(fetcher);
  decode_to_end(fetcher, decoder);
  return decoder.position();
}

}  // namespace

std::size_t read_from_start(StreamFetcher& fetcher, std::size_t offset, MutableBytes output,
                            const ReadOptions& options) {
  ForwardDecoder decoder(fetcher);
  const SkipRead read{fetcher, decoder, options.scratch, output};
  if (options.raw_size != unknown_size &&
      try_from_end(read, options.raw_size - offset, options.raw_size)) {
    return output.size();
  }
  return read_forwards(read, offset);
}

std::size_t read_from_end(StreamFetcher& fetcher, std::size_t begin, std::size_t end,
                          MutableBytes output, const ReadOptions& options) {
  ForwardDecoder decoder(fetcher);
  SkipRead read{fetcher, decoder, options.scratch,
                output.first(std::min(output.size(), begin - end))};
  if (try_from_end(read, begin, unknown_size)) return read.output.size();

  if (begin <= decode::WindowDecoder::history_size) {
    const ConstBytes tail = decode_to_end(fetcher, decoder);
    const ByteRange range = locate(from_end(begin), from_end(end), tail.size(), output.size());
    std::copy_n(tail.data() + range.offset, range.size, output.data());
    return range.size;
  }
  const ByteRange range =
      locate(from_end(begin), from_end(end), find_raw_size(fetcher), output.size());
  read.output = output.first(range.size);
  return range.size == 0 ? 0 : read_forwards(read, range.offset);
}

std::size_t find_raw_size(StreamFetcher& fetcher) {
  decode::BlockScanner scanner;
  std::size_t raw_size = 0;
  for (std::size_t position = 0; position < fetcher.size() && fetcher.keep_going(position);) {
    const ConstBytes input = fetcher.view_ahead(position, decode::BlockScanner::input_needed());
    const decode::Extent block = scanner.measure(input);
    if (block.damaged) return report_damage(fetcher);
    if (block.output_size >= SIZE_MAX - raw_size) fetcher.fail(Status::too_large, position);
    raw_size += block.output_size;
    position += block.input_size;
  }
  return raw_size;
}

}  // namespace pglz::slice

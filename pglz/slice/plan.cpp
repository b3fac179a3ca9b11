#include "slice/plan.hpp"

#include <algorithm>

#include "decode/scan.hpp"
#include "slice/budget.hpp"
#include "slice/forward.hpp"
#include "slice/skip_read.hpp"

namespace pglz::slice {
namespace {

/// Tracing text costs as much as decoding some 150 KB of it, so a scan pays only well beyond that.
constexpr std::size_t min_scan_distance = std::size_t{512} * 1024;

/// With this much output for each input byte, scanning is hardly faster than decoding, and a trace
/// usually goes all the way to the start.
constexpr std::size_t repetitive_ratio = 8;

/// A stream up to this size holds a value of 256 KB even if it is all literals.
constexpr std::size_t small_stream = std::size_t{300} * 1024;

/// What a read from the end may waste; 0 if it isn't worth trying.
std::uint64_t allowance_from_end(const Reader& reader, std::size_t distance, std::size_t raw_size) {
  const std::size_t size = reader.size();
  // An unknown raw size is at least 8/9 of the stream's.
  const std::size_t value_size = raw_size != unknown_size ? raw_size : size;
  if (distance > value_size / 2) return 0;

  // Fetching costs more than decoding, so once there are a few chunks it pays to try harder.
  if (!reader.in_memory()) {
    constexpr std::size_t few_chunks = std::size_t{8} * 1024;
    constexpr std::size_t as_if_larger = std::size_t{64} * 1024;
    return size < few_chunks ? 0 : 2 * trace_allowance(std::max(size, as_if_larger));
  }
  if (value_size > small_stream) return trace_allowance(size);

  // A small value decodes so quickly that only the shortest of traces can win.
  constexpr std::uint64_t share = 16;
  constexpr std::uint64_t shortest_trace = 12'000;
  const std::uint64_t allowance = cost::decode_input_byte * size / share;
  return allowance >= shortest_trace && distance <= value_size / (2 * share) ? allowance : 0;
}

bool try_from_end(Reader& reader, std::size_t distance, MutableBytes output,
                  const ReadOptions& options) {
  const std::uint64_t allowance = allowance_from_end(reader, distance, options.raw_size);
  return allowance != 0 && skip_from_end(reader, distance, output, options.scratch, allowance);
}

/// Decodes for as long as the data is repetitive, and then tries to skip the rest of the way.
/// Should that fail, nothing that was decoded is lost.
[[gnu::noinline]] std::size_t read_forwards(Reader& reader, std::size_t offset, MutableBytes output,
                                            const ReadOptions& options, bool may_skip) {
  ForwardDecoder decoder(reader);
  // A scan can't tell an offset that reaches before the start, so decode at least that far.
  constexpr std::size_t sample = decode::WindowDecoder::capacity;
  while (may_skip && offset - decoder.position() >= min_scan_distance &&
         decoder.position() < offset / 2 && decoder.skip_to(decoder.position() + sample)) {
    if (decoder.position() / repetitive_ratio >= decoder.input_position()) continue;
    if (skip_from_start(reader, offset, output, options.scratch)) return output.size();
    break;
  }
  return decoder.read(offset, output);
}

[[gnu::noinline]] std::size_t decode_to_end(Reader& reader, std::size_t begin, std::size_t end,
                                            MutableBytes output) {
  ForwardDecoder decoder(reader);
  if (decoder.skip_to(SIZE_MAX)) reader.fail(Status::too_large, decoder.input_position());
  ConstBytes tail = decoder.window().recent_output();
  tail = tail.last(std::min(begin, tail.size()));
  const std::size_t size = std::min(output.size(), tail.size() - std::min(end, tail.size()));
  std::copy_n(tail.begin(), size, output.begin());
  return size;
}

}  // namespace

std::size_t read_from_start(Reader& reader, std::size_t offset, MutableBytes output,
                            const ReadOptions& options) {
  bool may_skip = true;
  if (options.raw_size != unknown_size) {
    const std::size_t distance = options.raw_size - offset;
    if (try_from_end(reader, distance, output, options)) return output.size();
    // A trace that was too long from one end is too long from the other.
    may_skip = allowance_from_end(reader, distance, options.raw_size) == 0;
  }
  return read_forwards(reader, offset, output, options, may_skip);
}

std::size_t read_from_end(Reader& reader, std::size_t begin, std::size_t end, MutableBytes output,
                          const ReadOptions& options) {
  output = output.first(std::min(output.size(), begin - end));
  if (try_from_end(reader, begin, output, options)) return output.size();
  if (begin <= decode::WindowDecoder::history_size)
    return decode_to_end(reader, begin, end, output);

  const std::size_t raw_size = find_raw_size(reader);
  const std::size_t offset = raw_size - std::min(begin, raw_size);
  const std::size_t available = raw_size - std::min(end, raw_size) - offset;
  if (available == 0) return 0;
  return read_forwards(reader, offset, output.first(std::min(output.size(), available)), options,
                       allowance_from_end(reader, begin, unknown_size) == 0);
}

std::size_t find_raw_size(Reader& reader) {
  decode::Scanner scanner;
  std::size_t raw_size = 0;
  for (std::size_t position = 0; position < reader.size() && reader.keep_going(position);) {
    const ConstBytes input = reader.view_ahead(position, decode::Scanner::input_needed());
    const decode::Extent block = scanner.measure(input);
    // Decoding names the damage.
    if (block.damaged) return decode_to_end(reader, 0, 0, {});
    if (block.output_size >= SIZE_MAX - raw_size) reader.fail(Status::too_large, position);
    raw_size += block.output_size;
    position += block.input_size;
  }
  return raw_size;
}

}  // namespace pglz::slice

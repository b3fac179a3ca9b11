// Checks a stream without decoding it.
//
// Whether a stream is sound depends on its tags and on the size of the output so far, never on the
// bytes themselves. Once that size is a whole window, no offset can reach before the start, and
// only offset 0 is damage. So the first blocks are parsed, and their offsets compared with the
// size, and the rest are only measured. The first block that is damaged, or that reaches the raw
// size, is read again item by item to find the position.
#include "decode/scan.hpp"
#include "format/items.hpp"
#include "pglz/decode.hpp"

namespace pglz {
namespace {

/// Measures a block that follows `size` bytes of output.
decode::Extent measure_near_start(decode::BlockScanner& scanner, ConstBytes input,
                                  std::size_t size) {
  decode::StepBatch batch;
  scanner.parse(input, unknown_size, batch);
  bool damaged = false;
  for (std::size_t step = 0; step < batch.match_count; ++step) {
    // Offset 0 wraps around.
    damaged |= batch.offset_at(step) - 1 >= size + batch.run_at(step);
    size += batch.length_at(step);
  }
  return {.input_size = batch.input_size, .output_size = batch.output_size, .damaged = damaged};
}

/// Passes over sound blocks that end before `raw_size`, adding their output to `size`. Returns the
/// rest of the input.
ConstBytes skip_sound_blocks(ConstBytes input, std::size_t& size, std::size_t raw_size) {
  decode::BlockScanner scanner;
  while (input.size() > decode::StepBatch::read_margin) {
    const decode::Extent block = size >= format::max_offset
                                     ? scanner.measure(input)
                                     : measure_near_start(scanner, input, size);
    if (block.damaged || block.output_size >= raw_size - size) break;
    input = input.subspan(block.input_size);
    size += block.output_size;
  }
  return input;
}

}  // namespace

Result validate(ConstBytes stream, std::size_t raw_size) noexcept {
  std::size_t size = 0;
  format::ItemReader reader(skip_sound_blocks(stream, size, raw_size));
  const auto position_of = [&](const std::uint8_t* at) {
    return static_cast<std::size_t>(at - stream.data());
  };
  const auto failure = [&](Status status, const std::uint8_t* at) {
    return Result{status, size, position_of(at)};
  };

  format::Item item;
  bool overshot = false;
  while (size < raw_size && reader.next(item)) {
    if (item.is_match && item.offset == 0) return failure(Status::zero_offset, item.bytes);
    if (item.offset > size) return failure(Status::offset_before_start, item.bytes);
    overshot = item.length > raw_size - size;
    size = overshot ? raw_size : size + item.length;
  }

  if (size < raw_size) {
    if (!reader.at_end()) return failure(Status::truncated_tag, reader.position());
    if (raw_size != unknown_size) return failure(Status::truncated_stream, reader.position());
    return {.size = size};
  }
  if (raw_size == unknown_size) return failure(Status::too_large, item.bytes);
  if (!reader.at_end()) return failure(Status::trailing_input, reader.position());
  if (overshot) return failure(Status::overshoot, item.bytes);
  return {.size = size};
}

}  // namespace pglz

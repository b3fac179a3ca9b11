// Checks a stream without decoding it.
//
// Whether a stream is sound depends on its tags and on the size of the output so far, never on the
// bytes themselves. Once that size is a whole window, no offset can reach before the start, and
// only offset 0 is damage. From there on whole blocks are measured with vectors. The first block
// that is damaged, or that reaches the raw size, is read again item by item to find the position.
#include "decode/scan.hpp"
#include "format/items.hpp"
#include "pglz/decode.hpp"

namespace pglz {
namespace {

/// Passes over sound blocks that end before `raw_size`, adding their output to `size`. Returns the
/// rest of the input. `size` must already cover the largest offset.
ConstBytes skip_sound_blocks(ConstBytes input, std::size_t& size, std::size_t raw_size) {
  decode::BlockScanner scanner;
  while (!input.empty()) {
    const decode::Extent block = scanner.measure(input);
    if (block.damaged || block.output_size >= raw_size - size) break;
    input = input.subspan(block.input_size);
    size += block.output_size;
  }
  return input;
}

}  // namespace

Result validate(ConstBytes stream, std::size_t raw_size) noexcept {
  format::ItemReader reader(stream);
  std::size_t size = 0;
  const auto position_of = [&](const std::uint8_t* at) {
    return static_cast<std::size_t>(at - stream.data());
  };
  const auto failure = [&](Status status, const std::uint8_t* at) {
    return Result{status, size, position_of(at)};
  };

  format::Item item;
  bool overshot = false;
  bool skipped = false;
  while (size < raw_size) {
    if (!skipped && size >= format::max_offset && reader.control().at_group_start()) {
      const ConstBytes rest = stream.subspan(position_of(reader.position()));
      reader = format::ItemReader(skip_sound_blocks(rest, size, raw_size));
      skipped = true;
    }
    if (!reader.next(item)) break;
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

// pglz slice
#include "pglz/slice.hpp"

#include "commands/open_value.hpp"
#include "io/output.hpp"

namespace pglz::cli {
namespace {

// The most of a slice that is held in memory.
constexpr std::size_t max_piece_size = std::size_t{16} << 20;

void write_range(OpenValue& value, ByteRange range, bool seek, Output& output) {
  if (!seek && range.size != 0) {
    value.stream(range.offset, [&](std::string_view piece) {
      piece = piece.substr(0, range.size);
      output.write(piece);
      return (range.size -= piece.size()) != 0;
    });
    return;
  }
  Buffer piece;
  for (std::size_t count = 1; range.size != 0 && count != 0; range.size -= count) {
    piece.resize(std::min(range.size, max_piece_size));
    count = value.read(range.offset, piece);
    output.write(piece.view().substr(0, count));
    range.offset += count;
  }
}

}  // namespace

bool run_slice(const Options& options) {
  const File file(options.input);
  const auto index = options.index.empty() ? nullptr : std::make_unique<File>(options.index);
  Output output(options, Output::Content::maybe_text, {&file, index.get()});
  Progress progress(options);
  if (output.is_terminal()) progress.end();
  progress.begin("slicing");

  const bool needs_end = options.offset.counted_from_end && options.framing == Framing::raw &&
                         options.raw_size == unknown_size;
  ValueInput input(file, options, progress,
                   index || options.offset.counted_from_end ? ValueInput::Access::random
                                                            : ValueInput::Access::forward);
  OpenValue value(input, options);
  std::size_t raw_size = input.header().raw_size;
  if (index) {
    const std::size_t indexed_size = value.use_index(*index, false).raw_size();
    if (raw_size == unknown_size) raw_size = indexed_size;
  } else if (needs_end && options.offset.distance <= max_piece_size) {
    Buffer suffix(options.offset.distance);
    const std::size_t size = value.check(decompress_suffix(value.pglz_stream(), suffix));
    output.write(suffix.view().substr(0, std::min(size, options.length)));
    output.finish();
    return true;
  } else if (needs_end) {
    raw_size = value.validate();
  }

  const ByteRange range = locate(options.offset, from_end(0), raw_size, options.length);
  // Without an index, each piece of a long slice of a stream would have to be sought afresh.
  const bool is_plain = input.header().method == toast::Method::none;
  write_range(value, range,
              input.has_random_access() && (index || is_plain || range.size <= max_piece_size),
              output);
  output.finish();
  return true;
}

}  // namespace pglz::cli

// pglz slice and pglz index
#include "pglz/slice.hpp"

#include <algorithm>

#include "commands.hpp"
#include "io/output.hpp"
#include "io/progress.hpp"
#include "payload.hpp"
#include "stream_decoding.hpp"

namespace pglz::cli {
namespace {

// The most of a slice that is held in memory.
constexpr std::size_t max_piece_size = std::size_t{16} << 20;

struct Range {
  std::size_t begin = 0;
  std::size_t size = 0;
};

/// The part of a value of `raw_size` bytes, which may be unknown_size, that the options ask for.
Range requested_range(const Options& options, std::size_t raw_size) {
  const std::size_t distance = std::min(options.offset.distance, raw_size);
  const std::size_t begin = options.offset.counted_from_end ? raw_size - distance : distance;
  return {begin, std::min(options.length, raw_size - begin)};
}

/// Takes a value's pieces from its start on, and writes those in the range.
auto cutter(Range& range, Output& output) {
  return [&range, &output](std::string_view piece) {
    const std::size_t skipped = std::min(range.begin, piece.size());
    piece = piece.substr(skipped, range.size);
    output.write(piece);
    range.begin -= skipped;
    range.size -= piece.size();
    return range.size != 0;
  };
}

class PayloadReader : public Reader {
 public:
  PayloadReader(PayloadSource& payload, Progress& progress)
      : payload_(payload), progress_(progress), size_(payload.source().size()) {}

 private:
  std::size_t fill(char* output, std::size_t capacity) override {
    const std::size_t count = std::min(capacity, size_ - next_);
    payload_.read(next_, {output, count});
    progress_.advance(count);
    next_ += count;
    return count;
  }

  PayloadSource& payload_;
  Progress& progress_;
  std::size_t size_;
  std::size_t next_ = 0;
};

/// Decodes the whole stream, to check it against the header and to learn its raw size.
std::size_t measure(const StoredValue& value, PayloadSource& payload, Progress& progress) {
  progress.begin("checking", value.payload_size());
  PayloadReader reader(payload, progress);
  const Result result =
      decode_stream(reader, value.header().raw_size, [](std::string_view) { return true; });
  payload.check(result);
  return result.size;
}

void slice_plain(PayloadSource& payload, Range range, Output& output) {
  Buffer piece;
  for (; range.size != 0; range.begin += piece.size(), range.size -= piece.size()) {
    piece.resize(std::min(range.size, max_piece_size));
    payload.read(range.begin, piece);
    output.write(piece.view());
  }
}

void slice_stream(const StoredValue& value, PayloadSource& payload, const Options& options,
                  const SeekIndex* index, Progress& progress, Output& output) {
  std::size_t raw_size = value.header().raw_size;
  if (raw_size == unknown_size && index != nullptr) raw_size = index->raw_size();
  if (raw_size == unknown_size && options.offset.counted_from_end) {
    if (options.offset.distance <= max_piece_size) {
      Buffer suffix(options.offset.distance);
      const Result result = decompress_suffix(payload.source(), suffix);
      payload.check(result);
      return output.write(suffix.view().substr(0, std::min(result.size, options.length)));
    }
    raw_size = measure(value, payload, progress);
  }

  Range range = requested_range(options, raw_size);
  if (range.size > max_piece_size && index == nullptr) {
    // Each piece would have to be sought afresh.
    PayloadReader reader(payload, progress);
    const Result result = decode_stream(reader, raw_size, cutter(range, output));
    if (result.status != Status::cancelled) payload.check(result);
    return;
  }
  Buffer piece;
  for (; range.size != 0; range.begin += piece.size(), range.size -= piece.size()) {
    piece.resize(std::min(range.size, max_piece_size));
    const Result result = decompress_slice(payload.source(), range.begin, piece,
                                           {.raw_size = raw_size, .index = index});
    payload.check(result);
    if (result.size < piece.size() && raw_size != unknown_size) {
      payload.check({Status::truncated_stream, 0, payload.source().size()});
    }
    output.write(piece.view().substr(0, result.size));
  }
}

}  // namespace

bool run_slice(const Options& options) {
  const File input = File::open_input(options.input);
  const std::unique_ptr<File> index_file(
      options.index.empty() ? nullptr : new File(File::open_input(options.index)));
  Output output(options, Output::Content::maybe_text, {&input, index_file.get()});
  Progress progress(options);
  if (output.is_terminal()) progress.end();
  progress.begin("slicing");

  StoredValue value(input, options, progress);
  value.require_readable();
  value.check_size();
  if (index_file) require_indexable(value);

  const toast::Method method = value.header().method;
  const bool in_one_pass = !value.is_seekable() && !options.offset.counted_from_end && !index_file;
  if (in_one_pass || method == toast::Method::lz4) {
    // From a pipe, the size of a plain value may be settled only at its end.
    Range range =
        requested_range(options, method == toast::Method::lz4 ? value.header().raw_size : SIZE_MAX);
    if (range.size != 0) decode_value(value, cutter(range, output));
  } else if (PayloadSource payload(value); method == toast::Method::none) {
    slice_plain(payload, requested_range(options, value.header().raw_size), output);
  } else if (index_file) {
    const IndexFile saved(*index_file, payload.source());
    slice_stream(value, payload, options, &saved.index(), progress, output);
  } else {
    slice_stream(value, payload, options, nullptr, progress, output);
  }
  output.finish();
  return true;
}

bool run_index(const Options& options) {
  const File input = File::open_input(options.input);
  Output output(options, Output::Content::binary, {&input});
  Progress progress(options);
  progress.begin("reading", input.size());

  StoredValue value(input, options, progress);
  value.require_readable();
  value.check_size();
  require_indexable(value);
  PayloadSource payload(value);
  const std::size_t raw_size = measure(value, payload, progress);

  progress.begin("indexing");
  // The index counts the bytes by which a last match may overshoot.
  constexpr std::size_t longest_match = 273;
  Buffer index(index_bound(raw_size + longest_match, options.spacing));
  const Result result = build_index(payload.source(), index, options.spacing);
  payload.check(result);
  output.write(index.view().substr(0, result.size));
  output.finish();
  return true;
}

}  // namespace pglz::cli

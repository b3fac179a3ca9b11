// pglz compress
#include "commands.hpp"
#include "failure.hpp"
#include "io/output.hpp"
#include "io/progress.hpp"

namespace pglz::cli {
namespace {

Buffer read_value(const File& input, std::size_t limit, Progress& progress) {
  if (input.size().value_or(0) <= limit) {
    progress.begin("reading", input.size());
    Buffer value = progress.follow(input).take_all(limit);
    if (value.size() <= limit) return value;
  }
  throw Failure(input.name() + ": larger than PostgreSQL's 1 GB limit on a value (" +
                count_of(limit, "byte") + "); a bare stream, from --raw, has none");
}

void check(const Result& result) {
  if (!Callbacks().check(result))
    throw Failure(std::string("compression failed: ") + describe(result.status));
}

void write_stream(const Buffer& value, const Options& options, Output& output) {
  Buffer stream(compress_bound(value.size()));
  const Result result = compress(value, stream, {.level = options.level});
  check(result);
  output.write(stream.view().substr(0, result.size));
}

void write_datum(const Buffer& value, const Options& options, Output& output) {
  CompressOptions compression{.level = options.level};
  if (options.level == Level::postgres) compression.strategy = default_strategy;
  const toast::ByteOrder order = options.byte_order.value_or(toast::ByteOrder::little);
  char header[toast::compressed_header_size];

  Buffer stream(toast::max_stream_size(value.size()));
  Result result{Status::output_too_small};
  if (stream.size() != 0) result = compress(value, stream, compression);
  if (result.status == Status::output_too_small || result.status == Status::gave_up) {
    check(toast::write_plain_header(value.size(), header, order));
    output.write({header, toast::plain_header_size});
    output.write(value.view());
    return;
  }
  check(result);
  check(toast::write_compressed_header(value.size(), result.size, header, order));
  output.write({header, toast::compressed_header_size});
  output.write(stream.view().substr(0, result.size));
}

}  // namespace

bool run_compress(const Options& options) {
  const File input(options.input);
  Output output(options, Output::Content::binary, {&input});
  Progress progress(options);
  const bool is_raw = options.framing == Framing::raw;
  const Buffer value = read_value(input, is_raw ? SIZE_MAX : toast::max_value_size, progress);
  progress.begin("compressing " + count_of(value.size(), "byte"));
  if (is_raw) {
    write_stream(value, options, output);
  } else {
    write_datum(value, options, output);
  }
  output.finish();
  return true;
}

}  // namespace pglz::cli

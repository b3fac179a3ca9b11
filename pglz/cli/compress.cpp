// pglz compress
#include "commands.hpp"
#include "failure.hpp"
#include "io/output.hpp"
#include "io/progress.hpp"
#include "io/reader.hpp"

namespace pglz::cli {
namespace {

Buffer read_value(const File& input, Progress& progress) {
  if (input.size().value_or(0) <= toast::max_value_size) {
    progress.begin("reading", input.size());
    FileReader reader(input, &progress);
    Buffer value = read_all(reader, toast::max_value_size);
    if (value.size() <= toast::max_value_size) return value;
  }
  throw Failure(input.name() + ": larger than PostgreSQL's 1 GB limit on a value (" +
                count_of(toast::max_value_size, "byte") + ")");
}

void check(const Result& result) {
  if (result.status == Status::out_of_memory) throw std::bad_alloc();
  if (!result) throw Failure(std::string("compression failed: ") + describe(result.status));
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
  const File input = File::open_input(options.input);
  Output output(options, Output::Content::binary, {&input});
  Progress progress(options);
  const Buffer value = read_value(input, progress);
  progress.begin("compressing " + count_of(value.size(), "byte"));
  if (options.framing == Framing::raw) {
    write_stream(value, options, output);
  } else {
    write_datum(value, options, output);
  }
  output.finish();
  return true;
}

}  // namespace pglz::cli

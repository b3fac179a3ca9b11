#include "formats/recognise.hpp"

#include "failure.hpp"
#include "formats/hex_value.hpp"
#include "formats/text.hpp"
#include "pglz/decode.hpp"
#include "pglz/recover.hpp"

namespace pglz::cli {
namespace {

using recover::starts_like_stream;
using toast::ByteOrder;
using toast::Form;
using toast::Method;

constexpr std::size_t page_size = 4096;
constexpr std::size_t sample_size = std::size_t{64} * 1024;
// Fewer bytes than this may look like hex by chance.
constexpr std::size_t telling_size = 16;

// Each kind of evidence outweighs all the weaker ones together.
constexpr int header_is_valid = 1;
constexpr int stream_starts_well = 2;
constexpr int size_agrees = 4;

Reading read_in_order(const Sample& sample, const Options& options, ByteOrder order) {
  Reading reading{order,
                  Status::ok,
                  {.form = Form::compressed, .method = Method::pglz, .raw_size = options.raw_size}};
  toast::Header& header = reading.header;
  bool size_fits = false;
  if (options.framing == Framing::datum) {
    reading.status = toast::inspect(sample.start, header, {.byte_order = order}).status;
    size_fits = sample.size == header.datum_size;
  } else if (options.framing == Framing::chunks) {
    reading.status = recover::inspect_first_chunks(sample.start, order, header).status;
    toast::Header checked;
    size_fits = sample.size &&
                toast::inspect_stored(sample.start, *sample.size, checked, {.byte_order = order});
  }
  if (reading.status != Status::ok) return reading;
  if (options.framing != Framing::datum) header.datum_size = unknown_size;

  if (size_fits) reading.support += size_agrees;
  if (!sample.size && sample.start.size() <= header.datum_size) reading.support += header_is_valid;
  if (header.form == Form::compressed && header.method == Method::pglz &&
      starts_like_stream(sample.start.substr(header.header_size))) {
    reading.support += stream_starts_well;
  }
  return reading;
}

bool is_whole_value(const Sample& sample, const Options& options) {
  if (options.framing != Framing::raw) {
    return read_header(sample, options).support >= size_agrees;
  }
  return sample.size == sample.start.size() && validate(sample.start, options.raw_size);
}

}  // namespace

Sample take_sample(ByteStream& input, std::optional<std::uint64_t> size) {
  const std::string_view start = input.peek(size ? page_size : sample_size);
  if (!size && start.size() < sample_size && input.fault().empty()) size = start.size();
  return {start, size};
}

InputFormat recognise_format(ByteStream& input, std::optional<std::uint64_t> size,
                             const Options& options) {
  if (!is_text(input.peek(page_size).substr(0, page_size))) return InputFormat::binary;
  input.peek(sample_size);
  const Sample sample = take_sample(input, size);

  ByteStream copy(sample.start);
  ByteStream hex = open_hex_value(copy);
  const Buffer bytes = hex.take_all();
  const bool good_as_hex = sample.size == sample.start.size() && hex.fault().empty() &&
                           is_whole_value({bytes.view(), bytes.size()}, options);

  if (is_whole_value(sample, options)) {
    if (!good_as_hex) return InputFormat::binary;
    // A byte order mark settles it.
    if (is_blank(sample.start[0]) && is_blank(sample.start[1])) return InputFormat::hex;
    throw BadValue(
        "this is a good value both as hex and as binary; "
        "give --input-format hex or --input-format binary");
  }
  // A header or stream may start like UTF-16's byte order mark, but no text goes on like a stream.
  const int support = read_header(sample, options).support;
  if (support >= stream_starts_well) return InputFormat::binary;
  // The header of a plain datum of over 37 MB can itself pass for text.
  const bool may_be_plain = options.framing == Framing::datum && support > 0;
  // psql pads its header to the width of the value.
  const std::size_t letters = std::ranges::count_if(sample.start, is_alphanumeric);
  const bool starts_like_hex = bytes.size() >= telling_size || letters < sample.start.size() / 64;
  return may_be_plain && !starts_like_hex ? InputFormat::binary : InputFormat::hex;
}

Reading read_header(const Sample& sample, const Options& options) {
  if (options.byte_order) return read_in_order(sample, options, *options.byte_order);
  Reading little = read_in_order(sample, options, ByteOrder::little);
  const Reading big = read_in_order(sample, options, ByteOrder::big);
  little.is_tied = big.support == little.support && options.framing != Framing::raw;
  return big.support > little.support ? big : little;
}

std::string archive_advice(std::string_view start) {
  const char* const tool = recover::archive_tool(start);
  if (tool == nullptr) return {};
  return std::string("it looks like a file of ") + tool + ": pipe it through `" + tool + " -dc`";
}

std::string framing_advice(std::string_view start) {
  if (std::string advice = archive_advice(start); !advice.empty()) return advice;
  if (starts_like_stream(start)) return "it looks like a bare stream: give --raw";
  if (recover::starts_like_chunks(start, ByteOrder::little))
    return "it looks like joined TOAST chunks: give --chunks";
  return "if it has no datum header, give --raw or --chunks";
}

}  // namespace pglz::cli

#include "input/recognise.hpp"

#include "failure.hpp"
#include "input/hex_reader.hpp"
#include "input/text.hpp"
#include "pglz/decode.hpp"

namespace pglz::cli {
namespace {

using toast::ByteOrder;
using toast::Form;
using toast::Method;

constexpr std::size_t page_size = 4096;
// Fewer bytes than this may look like a stream, or like hex, by chance.
constexpr std::size_t telling_size = 16;

// Each kind of evidence outweighs all the weaker ones together.
constexpr int header_is_valid = 1;
constexpr int stream_starts_well = 2;
constexpr int size_agrees = 4;

// Bytes that are no stream soon have a match that reaches back before the start.
bool starts_like_stream(std::string_view bytes) {
  const Result result = validate(bytes.substr(0, page_size));
  return bytes.size() >= telling_size && (result || result.status == Status::truncated_tag);
}

// toast::inspect_stored() would refuse chunks that are cut short, which can still be salvaged.
Status read_chunks_header(std::string_view start, ByteOrder order, toast::Header& header) {
  constexpr int size_bits = 30;
  header.header_size = toast::compressed_header_size - toast::plain_header_size;
  if (start.size() < header.header_size) return Status::truncated_value;
  start = start.substr(0, header.header_size);
  const std::uint64_t word = order == ByteOrder::big ? big_endian(start) : little_endian(start);
  header.raw_size = word & ((1U << size_bits) - 1);
  header.method = word >> size_bits == 0 ? Method::pglz : Method::lz4;
  return word >> size_bits > 1 ? Status::unsupported : Status::ok;
}

Reading read_in_order(const Sample& sample, const Options& options, ByteOrder order) {
  Reading reading{order,
                  Status::ok,
                  {.form = Form::compressed,
                   .method = Method::pglz,
                   .datum_size = unknown_size,
                   .stored_size = unknown_size,
                   .raw_size = options.raw_size}};
  toast::Header& header = reading.header;
  bool size_fits = false;
  if (options.framing == Framing::datum) {
    reading.status = toast::inspect(sample.start, header, {.byte_order = order}).status;
    size_fits = sample.size == header.datum_size;
  } else if (options.framing == Framing::chunks) {
    reading.status = read_chunks_header(sample.start, order, header);
    toast::Header checked;
    size_fits = sample.size &&
                toast::inspect_stored(sample.start, *sample.size, checked, {.byte_order = order});
  }
  if (reading.status != Status::ok) return reading;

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
    return read_header(sample, options).best.support >= size_agrees;
  }
  return sample.size == sample.start.size() && validate(sample.start, options.raw_size);
}

}  // namespace

Sample take_sample(Reader& reader, std::optional<std::uint64_t> size) {
  const std::string_view start = reader.peek(size ? page_size : sample_size);
  if (!size && start.size() < sample_size) size = start.size();
  return {start, size};
}

InputFormat recognise_format(Reader& reader, std::optional<std::uint64_t> size,
                             const Options& options) {
  if (!is_text(reader.peek(page_size))) return InputFormat::binary;
  reader.peek(sample_size);
  const Sample sample = take_sample(reader, size);

  MemoryReader copy(sample.start);
  TextInput text(copy);
  HexReader hex(text.reader());
  const Buffer bytes = read_all(hex);
  const bool good_as_hex = sample.size == sample.start.size() && hex.fault().empty() &&
                           is_whole_value({bytes.view(), bytes.size()}, options);

  if (is_whole_value(sample, options)) {
    if (!good_as_hex) return InputFormat::binary;
    if (has_byte_order_mark(sample.start)) return InputFormat::hex;
    throw BadValue(
        "this is a good value both as hex and as binary; "
        "give --input-format hex or --input-format binary");
  }
  // A header or stream may start like UTF-16's byte order mark, but no text goes on like a stream.
  const int support = read_header(sample, options).best.support;
  if (support >= stream_starts_well) return InputFormat::binary;
  // The header of a plain datum of over 37 MB can itself pass for text.
  const bool may_be_plain = options.framing == Framing::datum && support > 0;
  const bool starts_like_hex = bytes.size() >= telling_size || hex.saw_wide_padding();
  return may_be_plain && !starts_like_hex ? InputFormat::binary : InputFormat::hex;
}

Readings read_header(const Sample& sample, const Options& options) {
  if (options.byte_order) return {read_in_order(sample, options, *options.byte_order), {}};
  const Reading little = read_in_order(sample, options, ByteOrder::little);
  const Reading big = read_in_order(sample, options, ByteOrder::big);
  return big.support > little.support ? Readings{big, little} : Readings{little, big};
}

std::string framing_advice(std::string_view start) {
  if (std::string advice = archive_advice(start); !advice.empty()) return advice;
  if (start.starts_with(copy_signature)) {
    return "it is in COPY's binary format, and not one row of one column: for a TOAST table, use "
           "`pglz export`";
  }
  if (starts_like_stream(start)) return "it looks like a bare stream: give --raw";
  toast::Header header;
  if (read_chunks_header(start, ByteOrder::little, header) == Status::ok &&
      starts_like_stream(start.substr(header.header_size))) {
    return "it looks like joined TOAST chunks: give --chunks";
  }
  return {};
}

}  // namespace pglz::cli

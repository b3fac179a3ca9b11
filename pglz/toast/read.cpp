// Decodes and slices datums of every form.
#include <algorithm>
#include <cstdlib>

#include "pglz/slice.hpp"
#include "pglz/toast.hpp"
#include "toast/chunks.hpp"
#include "toast/layout.hpp"
#include "toast/method.hpp"

namespace pglz::toast {
namespace {

/// Memory for the length of one call.
class Allocation {
 public:
  explicit Allocation(std::size_t size)
      : data_(std::malloc(std::max<std::size_t>(size, 1))), size_(size) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { std::free(data_); }

  [[nodiscard]] bool failed() const { return data_ == nullptr; }
  [[nodiscard]] MutableBytes bytes() const { return {data_, size_}; }

 private:
  void* data_;
  std::size_t size_;
};

/// Makes a failure's position, if it has one, count from `start` bytes earlier.
Result shifted(Result result, std::size_t start) {
  if (!result && result.status != Status::out_of_memory &&
      result.status != Status::invalid_argument) {
    result.position += start;
  }
  return result;
}

/// inspect(), and whether the value can be read with these options in this build.
Result open(ConstBytes datum, const Options& options, Header& header) {
  const Result result = inspect(datum, header, options);
  if (!result) return result;
  const bool external = header.form == Form::external;
  if (!supports(header.method)) {
    return {Status::unsupported, 0, external ? pointer_stored_size_at : word_size};
  }
  if (external && (options.chunks.fetch == nullptr || options.chunks.chunk_size == 0)) {
    return {Status::invalid_argument};
  }
  return result;
}

/// Decodes what follows the header. `output` has the raw size.
Result decode_inline(ConstBytes datum, const Header& header, MutableBytes output) {
  const ConstBytes data = datum.subspan(header.header_size);
  if (data.size() < header.stored_size) {
    return {Status::truncated_value, decode_start(header.method, data, output), datum.size()};
  }
  return shifted(decode_whole(header.method, data.first(header.stored_size), output),
                 header.header_size);
}

Result decode_external(const Header& pointer, MutableBytes output, const Options& options) {
  ChunkReader reader(pointer, options);
  if (pointer.method == Method::none) return reader.read(0, output);

  const Allocation stream(pointer.stored_size - word_size);
  if (stream.failed()) return {Status::out_of_memory};
  Result fetched = reader.read(word_size, stream.bytes());
  if (fetched) return shifted(decode_whole(pointer.method, stream.bytes(), output), word_size);
  fetched.size = decode_start(pointer.method, stream.bytes().first(fetched.size), output);
  return fetched;
}

/// The data of a datum, wherever it lies: its stream or its plain value.
class Data {
 public:
  Data(ConstBytes datum, const Header& header)
      : start_(header.header_size), source_(datum.subspan(start_, header.stored_size)) {}

  Data(ChunkReader& reader, const Header& pointer)
      : start_(pointer.method == Method::none ? 0 : word_size),
        source_(pointer.stored_size - start_, read_chunks, this),
        reader_(&reader) {}

  Data(const Data&) = delete;
  Data& operator=(const Data&) = delete;

  [[nodiscard]] const Source& source() const { return source_; }

  /// Turns the result of reading source() into one about the datum.
  [[nodiscard]] Result explain(const Result& result) const {
    if (result.status != Status::source_failed || reader_ == nullptr) {
      return shifted(result, start_);
    }
    return {reader_->failure().status, 0, reader_->failure().position};
  }

 private:
  static bool read_chunks(void* context, std::size_t offset, void* buffer, std::size_t size) {
    const auto* self = static_cast<Data*>(context);
    return static_cast<bool>(self->reader_->read(self->start_ + offset, {buffer, size}));
  }

  std::size_t start_;
  Source source_;
  ChunkReader* reader_ = nullptr;
};

Result slice_plain(const Source& value, std::size_t offset, MutableBytes output) {
  if (value.data() != nullptr) {
    std::copy_n(value.data() + offset, output.size(), output.begin());
  } else if (!value.read(offset, output)) {
    return {Status::source_failed};
  }
  return {Status::ok, output.size()};
}

/// Fills `prefix` from the first `size` bytes of an lz4 block.
Result decode_lz4_prefix(const Source& block, std::size_t size, MutableBytes prefix) {
  const bool in_memory = block.data() != nullptr;
  const Allocation copy(in_memory ? 0 : size);
  if (copy.failed()) return {Status::out_of_memory};
  if (!in_memory && !block.read(0, copy.bytes())) return {Status::source_failed};
  const ConstBytes data = in_memory ? ConstBytes(block.data(), size) : ConstBytes(copy.bytes());
  if (decode_start(Method::lz4, data, prefix) < prefix.size()) return {Status::damaged_lz4};
  return {Status::ok, prefix.size()};
}

/// An lz4 block can only be decoded from its start.
Result slice_lz4(const Source& block, std::size_t offset, MutableBytes output) {
  const Allocation prefix(offset + output.size());
  if (prefix.failed()) return {Status::out_of_memory};
  // No bound holds for every block, since the length of a long run takes many bytes.
  constexpr std::size_t usual_overhead = 1024;
  const std::size_t usual_size = std::min(block.size(), prefix.bytes().size() + usual_overhead);
  Result result = decode_lz4_prefix(block, usual_size, prefix.bytes());
  if (result.status == Status::damaged_lz4 && usual_size < block.size()) {
    result = decode_lz4_prefix(block, block.size(), prefix.bytes());
  }
  return result ? slice_plain(prefix.bytes(), offset, output) : result;
}

/// `output` is not empty, and ends within the value.
Result slice_data(const Source& data, const Header& header, std::size_t offset, MutableBytes output,
                  ReadOptions read) {
  if (header.method == Method::none) return slice_plain(data, offset, output);
  if (header.method == Method::lz4) return slice_lz4(data, offset, output);
  read.raw_size = header.raw_size;
  const Result result = pglz::decompress_slice(data, offset, output, read);
  if (result && result.size < output.size()) return {Status::truncated_stream, 0, data.size()};
  return result;
}

Result slice(ConstBytes datum, Place begin, MutableBytes output, const Options& options,
             const ReadOptions& read) {
  Header header;
  if (const Result opened = open(datum, options, header); !opened) return opened;
  if (datum.size() < header.datum_size) return {Status::truncated_value, 0, datum.size()};

  const std::size_t distance = std::min(begin.distance, header.raw_size);
  const std::size_t offset = begin.counted_from_end ? header.raw_size - distance : distance;
  output = output.first(std::min(output.size(), header.raw_size - offset));
  if (output.empty()) return {};

  const auto slice_of = [&](const Data& data) {
    return data.explain(slice_data(data.source(), header, offset, output, read));
  };
  if (header.form != Form::external) return slice_of(Data(datum, header));
  ChunkReader reader(header, options);
  return slice_of(Data(reader, header));
}

}  // namespace

Result decompress(ConstBytes datum, MutableBytes output, const Options& options) noexcept {
  Header header;
  if (const Result opened = open(datum, options, header); !opened) return opened;
  if (output.size() < header.raw_size) return {Status::output_too_small};
  output = output.first(header.raw_size);
  return header.form == Form::external ? decode_external(header, output, options)
                                       : decode_inline(datum, header, output);
}

Result decompress_stored(ConstBytes stored, MutableBytes output, const Options& options) noexcept {
  Header header;
  if (const Result found = inspect_stored(stored, stored.size(), header, options); !found) {
    return found;
  }
  if (!supports(header.method)) return {Status::unsupported};
  if (output.size() < header.raw_size) return {Status::output_too_small};
  return decode_inline(stored, header, output.first(header.raw_size));
}

Result decompress_slice(ConstBytes datum, std::size_t offset, MutableBytes output,
                        const Options& options, const ReadOptions& read) noexcept {
  return slice(datum, from_start(offset), output, options, read);
}

Result decompress_suffix(ConstBytes datum, MutableBytes output, const Options& options,
                         const ReadOptions& read) noexcept {
  return slice(datum, from_end(output.size()), output, options, read);
}

}  // namespace pglz::toast

// Bare streams: compressing, decoding, slices and seek indexes.
#include <chrono>

#include "index.hpp"
#include "module.hpp"
#include "pglz/pglz.hpp"

namespace pglz::python {
namespace {

using namespace nb::literals;

constexpr Words<Level, 4> levels{"level", {"fast", "balanced", "best", "postgres"}};

/// Lets Ctrl-C stop a long call. It takes the GIL seldom, since it may have to wait for it.
class SignalWatch {
 public:
  Cancel cancel() { return {is_interrupted, this}; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{200};

  static bool is_interrupted(void* context) {
    std::optional<Clock::time_point>& last = static_cast<SignalWatch*>(context)->last_look_;
    const Clock::time_point now = Clock::now();
    if (!last) last = now;
    if (now - *last < interval) return false;
    last = now;
    const nb::gil_scoped_acquire gil;
    return PyErr_CheckSignals() != 0;
  }

  std::optional<Clock::time_point> last_look_;
};

nb::bytes compress_data(const Buffer& data, std::string_view level) {
  constexpr std::size_t cost_beside_decoding = 4;
  SignalWatch signals;
  const CompressOptions options{.level = levels.parse(level), .cancel = signals.cancel()};
  NewBytes stream(compress_bound(data.size()));
  const auto work = [&] { return compress(data, stream, options); };
  return checked_output(without_gil(cost_beside_decoding * data.size(), work), stream);
}

/// Whether to walk the stream before allocating so much for it. The size may come from a damaged
/// header, and beside writing that many bytes the walk costs little.
bool is_doubtful_size(std::size_t size, const Buffer& stream) {
  constexpr std::size_t harmless_size = std::size_t{1} << 20U;
  constexpr std::size_t usual_expansion = 32;
  return size > harmless_size && size / usual_expansion > stream.size();
}

Result walk(const Buffer& stream, std::size_t raw_size = unknown_size) {
  return without_gil(stream.size(), [&] { return validate(stream, raw_size); });
}

nb::bytes decompress_stream(const Buffer& stream, OptionalSize raw_size) {
  std::size_t size = to_size(raw_size, "raw_size", unknown_size);
  if (is_doubtful_size(size, stream)) {
    const Result verdict = walk(stream, size);
    if (!verdict && verdict.status != Status::overshoot) {
      NewBytes prefix(verdict.size);
      const auto work = [&] { return decompress_prefix(stream, prefix); };
      fail(verdict, prefix.finish(without_gil(verdict.size, work).size));
    }
    size = verdict.size;
  }
  NewBytes output(size);
  return checked_output(without_gil(size, [&] { return decompress(stream, output); }), output);
}

nb::bytes read_slice(const Buffer& stream, Place begin, std::size_t length,
                     const ReadOptions& options) {
  NewBytes output(length);
  const auto work = [&] { return decompress_range(stream, begin, from_end(0), output, options); };
  return checked_output(without_gil(stream.size() + length, work), output);
}

nb::bytes slice_stream(const Buffer& stream, std::int64_t offset, std::int64_t length,
                       OptionalSize raw_size) {
  std::size_t size = to_size(length, "length");
  if (is_doubtful_size(size, stream)) {
    const Result verdict = walk(stream);
    if (size > verdict.size) size = checked_size(verdict);
  }
  return read_slice(stream, to_place(offset), size,
                    {.raw_size = to_size(raw_size, "raw_size", unknown_size)});
}

struct IndexedStream {
  Buffer stream;
  OwnedIndex index;

  IndexedStream(Buffer&& indexed, const Buffer& saved)
      : stream(std::move(indexed)), index(saved, stream) {}

  [[nodiscard]] nb::bytes read(std::int64_t offset, std::int64_t length) const {
    const ByteRange range =
        locate(to_place(offset), from_end(0), index.view.raw_size(), to_size(length, "length"));
    return read_slice(stream, from_start(range.offset), range.size, {.index = &index.view});
  }

  void verify() const {
    checked_size(without_gil(stream.size(), [&] { return index.view.verify(stream); }));
  }
};

}  // namespace

void add_streams(nb::module_& module) {
  module.def("compress", compress_data, "data"_a, "level"_a = "balanced",
             R"(Return a bare pglz stream that any PostgreSQL decodes to `data`.

The level is "fast", "balanced", "best", or "postgres" for the server's own bytes. It never gives
up, so the stream can be longer than the data. A stream doesn't record the size of its data.)");

  module.def("decompress", decompress_stream, "stream"_a, "raw_size"_a = nb::none(),
             R"(Decode a bare stream to `raw_size` bytes, or raise Error where PostgreSQL fails.

Without a raw size, a stream that was cut between two items gives fewer bytes and no error.)");

  module.def("decompress_slice", slice_stream, "stream"_a, "offset"_a, "length"_a, nb::kw_only(),
             "raw_size"_a = nb::none(),
             R"(Return `length` bytes from `offset` on, or fewer at the end, and decode little else.

A negative offset counts from the end. With the raw size of a whole stream, the slice is sought from
the nearer end. Damage outside the slice may go unnoticed.)");

  module.def(
      "validate",
      [](const Buffer& stream, OptionalSize raw_size) {
        return checked_size(walk(stream, to_size(raw_size, "raw_size", unknown_size)));
      },
      "stream"_a, "raw_size"_a = nb::none(),
      R"(Check a stream without writing its output, and return its raw size.

It fails where decompress() does, and also if the last match runs past `raw_size`.)");

  module.def(
      "build_index",
      [](const Buffer& stream, std::int64_t spacing) {
        return build_saved_index(stream, checked_size(walk(stream)), spacing);
      },
      "stream"_a, "spacing"_a = default_index_spacing,
      R"(Return a seek index for SeekIndex, as bytes that may be stored anywhere.

It has a checkpoint of about 4 KB for every `spacing` bytes of output.)");

  nb::class_<IndexedStream>(module, "SeekIndex",
                            "A stream and its index, from which any slice is quick to read.")
      .def(nb::init<Buffer&&, const Buffer&>(), "stream"_a, "saved"_a,
           "Check what build_index() returned, and that it fits the stream's size, start and end.")
      .def("read", &IndexedStream::read, "offset"_a, "length"_a,
           "Return a slice, as decompress_slice() does.")
      .def("verify", &IndexedStream::verify,
           "Raise Error unless every byte of the stream is as it was indexed.")
      .def_prop_ro(
          "raw_size", [](const IndexedStream& self) { return self.index.view.raw_size(); },
          "The size of the stream's output.");
}

}  // namespace pglz::python

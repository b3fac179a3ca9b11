#include "value.hpp"

#include <new>

#include "pglz/jsonb.hpp"

namespace pglz::python {
namespace {

/// The chunks of a compressed value have this before the stream.
constexpr std::size_t stream_word_size = toast::compressed_header_size - toast::plain_header_size;

constexpr Words<toast::Doubt, 3> doubt_words{"doubt", {"unknown", "suspect", "unplaced"}};

/// Gathers what a salvage gives, without the GIL. It stops the salvage only if memory is lacking.
struct SalvageCollector {
  std::string bytes;
  Doubts doubts;

  toast::SalvageSink sink() {
    const auto write = [](void* context, ConstBytes piece) {
      return add(context, [&](auto& self) { self.bytes.append(piece.begin(), piece.end()); });
    };
    const auto note = [](void* context, std::size_t offset, std::size_t size, toast::Doubt doubt) {
      return add(context,
                 [&](auto& self) { self.doubts.emplace_back(offset, size, doubt_words[doubt]); });
    };
    return {write, note, this};
  }

  template <class Work>
  static bool add(void* context, Work work) {
    try {
      work(*static_cast<SalvageCollector*>(context));
      return true;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }
};

}  // namespace

Value::Value(Buffer&& datum, nb::handle chunks, OpenOptions given)
    : datum_(std::move(datum)), chunks_(chunks, given.chunk_size) {
  toast::Header found;
  checked_size(toast::inspect(datum_, found, given.options));
  given.options.chunks = chunks_.fetcher(found.stored_size);
  checked_size(chunks_.joined() ? reader_.open(datum_, chunks_.source(0), given.options)
                                : reader_.open(datum_, given.options));
}

Value::Value(nb::handle chunks, std::optional<bool> compressed, OpenOptions given)
    : chunks_(chunks, given.chunk_size.value_or(toast::default_chunk_size)) {
  if (chunks_.stored_size() == 0) fail({Status::missing_chunk});
  given.options.chunks = chunks_.fetcher(chunks_.stored_size());
  const Source stored = chunks_.source(0);
  checked_size(chunks_.explain((compressed ? *compressed : is_compressed(given.options))
                                   ? reader_.open_stored(stored, given.options)
                                   : reader_.open_plain(stored, given.options)));
}

bool Value::is_compressed(const toast::Options& options) {
  const Result opened = reader_.open_stored(chunks_.source(0), options);
  if (opened.status == Status::source_failed) fail(chunks_.explain(opened));
  if (opened.status != Status::bad_header && opened.status != Status::truncated_value &&
      (opened.status != Status::unsupported || header().method == toast::Method::lz4)) {
    return true;
  }
  // Without its last chunks a compressed value can look plain, and a plain one looks whole.
  if (!chunks_.has_short_end()) {
    fail({Status::missing_chunk, 0, chunks_.stored_size() / options.chunks.chunk_size});
  }
  return false;
}

std::unique_lock<std::mutex> Value::take_turn() {
  std::unique_lock turn(turn_, std::try_to_lock);
  if (!turn) {
    const nb::gil_scoped_release released;
    turn.lock();
  }
  return turn;
}

ReadOptions Value::read_options() const {
  return {.index = index_ ? &index_->view : nullptr};
}

nb::bytes Value::read_all() {
  NewBytes output(header().raw_size);
  return checked_output(run(output.size(), [&] { return reader_.read_all(output); }), output);
}

nb::bytes Value::read(std::int64_t offset, OptionalSize length) {
  const ByteRange range = locate(to_place(offset), from_end(0), header().raw_size,
                                 to_size(length, "length", unknown_size));
  if (range.size == header().raw_size) return read_all();
  NewBytes output(range.size);
  return output.finish(read_into(range.offset, output));
}

std::size_t Value::read_into(std::size_t offset, MutableBytes output) {
  return checked_size(
      run(header().raw_size, [&] { return reader_.read(offset, output, read_options()); }));
}

std::size_t Value::stream_into(std::size_t offset, MutableBytes output) {
  if (output.empty()) return 0;
  ConstBytes piece;
  checked_size(run(header().raw_size, [&] {
    const Result result = reader_.stream(offset, piece, output.size());
    std::copy(piece.begin(), piece.end(), output.begin());
    return result;
  }));
  return piece.size();
}

void Value::validate() {
  checked_size(run(header().raw_size, [&] { return reader_.validate(); }));
}

Salvaged Value::salvage() {
  SalvageCollector value;
  SalvageCollector unplaced;
  value.bytes.reserve(header().raw_size);
  toast::SalvageReport report;
  const Result result = run(header().raw_size,
                            [&] { return reader_.salvage(value.sink(), report, unplaced.sink()); });
  if (result.status == Status::cancelled) throw std::bad_alloc();
  return {.known_size = checked_size(result),
          .data = nb::bytes(value.bytes.data(), value.bytes.size()),
          .doubts = std::move(value.doubts),
          .unplaced = nb::bytes(unplaced.bytes.data(), unplaced.bytes.size()),
          .unplaced_doubts = std::move(unplaced.doubts)};
}

Source Value::stream() {
  if (header().method != toast::Method::pglz) throw nb::value_error("only pglz has seek indexes");
  if (datum_.size() == 0 || header().form == toast::Form::external) {
    return chunks_.source(stream_word_size);
  }
  return ConstBytes(datum_)
      .first(std::min(datum_.size(), header().datum_size))
      .subspan(header().header_size);
}

nb::bytes Value::build_index(std::int64_t spacing) {
  validate();
  const std::unique_lock turn = take_turn();
  return build_saved_index(stream(), header().raw_size, spacing);
}

void Value::use_index(const Buffer& saved) {
  const std::unique_lock turn = take_turn();
  index_ = OwnedIndex(saved, stream());
}

std::optional<nb::bytes> Value::find_jsonb(const nb::args& path, const char* encoding) {
  if (path.empty()) return read_all();
  const auto look = [&](auto work) { return checked_size(run(header().raw_size, work)); };
  jsonb::Node node;
  look([&] { return jsonb::root(reader_, node); });
  for (const nb::handle step : path) {
    if (std::int64_t number = 0; nb::try_cast(step, number, false)) {
      look([&] { return jsonb::find_element(reader_, node, number, node); });
    } else if (nb::isinstance<nb::str>(step)) {
      const Buffer key(step.attr("encode")(encoding));
      look([&] { return jsonb::find_key(reader_, node, key, node); });
    } else {
      throw nb::type_error("a path is made of str keys and int indexes");
    }
  }
  if (node.type == jsonb::Type::absent) return std::nullopt;
  NewBytes part(node.size + jsonb::extract_overhead);
  return part.finish(look([&] { return jsonb::extract(reader_, node, part, read_options()); }));
}

}  // namespace pglz::python

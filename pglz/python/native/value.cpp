#include "value.hpp"

#include <new>

#include "pglz/jsonb.hpp"

namespace pglz::python {
namespace {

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
  if (!given.chunk_size) chunks_.set.infer_chunk_size(found.stored_size);
  given.options.chunks = chunks_.set.chunks();
  checked_size(chunks_.joined ? reader_.open(datum_, *chunks_.joined, given.options)
                              : reader_.open(datum_, given.options));
}

Value::Value(nb::handle chunks, std::optional<bool> compressed, OpenOptions given)
    : chunks_(chunks, given.chunk_size) {
  chunks_.cut_joined();
  if (!compressed) {
    checked_size(chunks_.set.open_without_pointer(reader_, given.options, judgement_.emplace()));
    return;
  }
  const std::size_t size = chunks_.set.stored_size();
  if (size == 0) fail({Status::missing_chunk});
  given.options.chunks = chunks_.set.chunks();
  checked_size(*compressed ? reader_.open_stored(size, given.options)
                           : reader_.open_plain(size, given.options));
}

void Value::require_both_ends() {
  if (!judgement_) return;
  const bool ends_full = header().raw_size % chunks_.set.chunk_size() == 0;
  if (judgement_->guess == recover::Guess::unknown ||
      (judgement_->guess == recover::Guess::plain && ends_full)) {
    fail(judgement_->whole);
  }
}

void Value::prove_guess() {
  if (!judgement_ || is_proven_) return;
  if (judgement_->guess == recover::Guess::doubtful) fail(judgement_->whole);
  if (judgement_->guess == recover::Guess::compressed && judgement_->whole) {
    const Result result = run(header().raw_size, [&] { return reader_.validate(); });
    if (result.status != Status::overshoot) checked_size(result);
  }
  is_proven_ = true;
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
  prove_guess();
  NewBytes output(range.size);
  return output.finish(checked_size(
      run(header().raw_size, [&] { return reader_.read(range.offset, output, read_options()); })));
}

std::tuple<std::size_t, std::size_t> Value::read_as_file(std::size_t offset, MutableBytes output,
                                                         std::size_t read_from_start) {
  prove_guess();
  const std::size_t size = checked_size(run(header().raw_size, [&] {
    return reader_.read_as_file(offset, output, read_from_start, read_options());
  }));
  return {size, read_from_start};
}

nb::bytes Value::plain_datum() {
  const std::unique_lock turn = take_turn();
  ConstBytes datum;
  checked_size(reader_.detoast(datum));
  return nb::bytes(datum.data(), datum.size());
}

void Value::validate() {
  checked_size(run(header().raw_size, [&] { return reader_.validate(); }));
}

Salvaged Value::salvage() {
  SalvageCollector value;
  SalvageCollector unplaced;
  value.bytes.reserve(header().raw_size);
  toast::SalvageReport report;
  const recover::Guess guess = judgement_ ? judgement_->guess : recover::Guess::plain;
  const Result result = run(header().raw_size, [&] {
    return recover::salvage(reader_, guess, value.sink(), report, unplaced.sink());
  });
  if (result.status == Status::cancelled) throw std::bad_alloc();
  return {.known_size = checked_size(result),
          .data = nb::bytes(value.bytes.data(), value.bytes.size()),
          .doubts = std::move(value.doubts),
          .unplaced = nb::bytes(unplaced.bytes.data(), unplaced.bytes.size()),
          .unplaced_doubts = std::move(unplaced.doubts)};
}

Source Value::stream() {
  if (header().method != toast::Method::pglz) throw nb::value_error("only pglz has seek indexes");
  return reader_.data();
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
  prove_guess();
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

#include "support/workloads.hpp"

#include <algorithm>
#include <stdexcept>

#include "pglz/decode.hpp"
#include "pglz/runtime.hpp"
#include "pglz/stream.hpp"

namespace pglz::bench {
namespace {

/// Gives each value its place in the shared output, one after another.
template <class Visit>
void for_each_output(const Values& values, std::size_t total, const Visit& visit) {
  std::uint8_t* next = shared_output(total).data();
  for (std::size_t i = 0; i < values.size(); ++i) {
    visit(i, MutableBytes(next, values[i].raw.size()));
    next += values[i].raw.size();
  }
}

void select(const std::string& kernel) {
  if (!select_kernel(kernel)) throw std::invalid_argument("there is no kernel " + kernel);
}

}  // namespace

void run_checked(const Workload& workload) {
  workload.prepare();
  workload.run();
  workload.verify();
}

MutableBytes shared_output(std::size_t size) {
  static Buffer buffer;
  if (buffer.size() < size) buffer = Buffer(size);
  return {buffer.data(), size};
}

Workload decoding(const std::string& name, const Decoder& decoder,
                  const std::shared_ptr<const Packed>& packed) {
  const auto for_each_value = [packed, total = total_size(packed->values())](auto visit) {
    return [=] {
      for_each_output(packed->values(), total, [&](std::size_t i, MutableBytes output) {
        visit(packed->values()[i], packed->stream(i), output);
      });
    };
  };
  return {
      for_each_value([](const Value& value, ConstBytes, MutableBytes out) { poison(value, out); }),
      for_each_value([=](const Value& value, ConstBytes stream, MutableBytes out) {
        if (!decoder(stream, out)) expect(value, out, name, false);
      }),
      for_each_value(
          [=](const Value& value, ConstBytes, MutableBytes out) { expect(value, out, name); }),
  };
}

Workload validating(const std::shared_ptr<const Packed>& packed) {
  const auto run = [packed] {
    for (std::size_t i = 0; i < packed->values().size(); ++i) {
      const Value& value = packed->values()[i];
      const Result result = validate(packed->stream(i), value.raw.size());
      if (!result || result.size != value.raw.size()) {
        throw Mismatch{value.file_offset, "validate doesn't accept a sound stream"};
      }
    }
  };
  return {[] {}, run, [] {}};
}

Workload compressing(const Codec& codec, const Values& values, std::size_t* stored_size) {
  std::size_t room = 0;
  for (const Value& value : values) room += room_for(value.raw.size());
  const auto sizes = std::make_shared<std::vector<std::size_t>>(values.size());

  const auto prepare = [=] { std::fill_n(shared_output(room).data(), room, 0); };
  const auto run = [=] {
    std::uint8_t* next = shared_output(room).data();
    for (std::size_t i = 0; i < values.size(); ++i) {
      (*sizes)[i] = compress_value(codec, values[i], {next, room_for(values[i].raw.size())});
      next += (*sizes)[i];
    }
  };
  const auto verify = [=] {
    const std::string name = "the stream of " + codec.name + " in its reference decoder";
    const std::uint8_t* next = shared_output(room).data();
    std::size_t stored = 0;
    Buffer raw;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t size = (*sizes)[i];
      raw.resize(values[i].raw.size());
      stored += size == 0 ? raw.size() : std::min(size, raw.size());
      if (size == 0) continue;
      poison(values[i], raw);
      expect(values[i], raw, name, codec.decompress({next, size}, raw));
      next += size;
    }
    if (stored_size != nullptr) *stored_size = stored;
  };
  return {prepare, run, verify};
}

Workload on_kernel(const std::string& kernel, Workload workload) {
  workload.run = [kernel, usual = std::string(current_kernel()), run = workload.run] {
    select(kernel);
    try {
      run();
    } catch (const Mismatch&) {
      select(usual);
      throw;
    }
    select(usual);
  };
  return workload;
}

Decoder chunked_decoder() {
  return [decoder = std::make_shared<StreamDecoder>()](ConstBytes stream, MutableBytes raw) {
    constexpr std::size_t toast_chunk_size = 1996;
    decoder->reset(raw.size());
    while (!stream.empty()) {
      const auto step =
          decoder->decode(stream.first(std::min(stream.size(), toast_chunk_size)), raw);
      if (step.status != Status::ok || step.consumed + step.written == 0) return false;
      stream = stream.subspan(step.consumed);
      raw = raw.subspan(step.written);
    }
    return decoder->finish() && raw.empty();
  };
}

}  // namespace pglz::bench

#include "toast/values.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "support/files.hpp"

namespace pglz::test {
namespace {

bool fetch(void* context, const toast::Header& /*pointer*/, std::size_t first, std::size_t count,
           toast::ChunkSink& sink) {
  auto& value = *static_cast<StoredValue*>(context);
  ++value.calls;
  for (std::size_t number = first; number < first + count; ++number) {
    value.fetched.push_back(number);
  }
  // Like a table scan, this offers every chunk, wanted or not.
  for (const Chunk& chunk : value.chunks) {
    if (!sink.deliver(chunk.number, chunk.bytes)) break;
  }
  return true;
}

ConstBytes part(ConstBytes bytes, std::size_t offset, std::size_t length) {
  offset = std::min(offset, bytes.size());
  return bytes.subspan(offset, std::min(length, bytes.size() - offset));
}

}  // namespace

toast::Options StoredValue::options() {
  return {.byte_order = byte_order, .chunks = {fetch, this, chunk_size}};
}

Buffer StoredValue::joined_chunks() const {
  Buffer joined;
  for (const Chunk& chunk : chunks) {
    joined.insert(joined.end(), chunk.bytes.begin(), chunk.bytes.end());
  }
  return joined;
}

StoredValue sample(const std::string& name) {
  const std::string path = corpus_path("samples/" + name);
  StoredValue value;
  value.plain = read_file(path + ".plain");
  value.datum = read_file(path + ".datum");
  if (name.starts_with("external")) {
    const std::size_t count = name == "external_lz4_text" ? 2 : 3;
    for (std::size_t number = 0; number < count; ++number) {
      value.chunks.push_back({number, read_file(path + ".chunk" + std::to_string(number))});
    }
  }
  return value;
}

StoredValue stored(const Buffer& plain, const toast::StoreOptions& options,
                   std::size_t chunk_size) {
  Buffer output(toast::store_bound(plain.size()));
  toast::Header header;
  const Result result = toast::store(plain, output, header, options);
  REQUIRE(result);
  output.resize(result.size);

  toast::Header inspected;
  REQUIRE(toast::inspect(output, inspected, {.byte_order = options.byte_order}));
  REQUIRE(inspected == header);

  StoredValue value;
  value.plain = plain;
  value.byte_order = options.byte_order;
  value.chunk_size = chunk_size;
  for (std::size_t at = header.datum_size; at < output.size(); at += chunk_size) {
    const ConstBytes chunk = part(output, at, chunk_size);
    value.chunks.push_back({value.chunks.size(), Buffer(chunk.begin(), chunk.end())});
  }
  output.resize(header.datum_size);
  value.datum = output;
  return value;
}

Buffer words(std::size_t size) {
  std::minstd_rand random(static_cast<unsigned>(size));
  Buffer text;
  while (text.size() < size) {
    std::mt19937::result_type word = random() % 700;
    for (auto letters = 3 + word % 7; letters > 0; --letters) {
      word = (word * 1103515245 + 12345) % 2147483648;
      text.push_back(static_cast<std::uint8_t>('a' + (word >> 16U) % 26));
    }
    text.push_back(' ');
  }
  text.resize(size);
  return text;
}

Buffer noise(std::size_t size) {
  std::mt19937 random(static_cast<unsigned>(size));
  Buffer bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

void check_reads(StoredValue& value) {
  static GuardedMemory input_memory;
  static GuardedMemory output_memory;
  const ConstBytes datum = input_memory.place(value.datum, Edge::end);
  const std::size_t size = value.plain.size();

  const MutableBytes whole = output_memory.place(size, Edge::end);
  REQUIRE(toast::decompress(datum, whole, value.options()) == Result{Status::ok, size});
  REQUIRE(same_bytes(whole, value.plain));

  for (const std::size_t length : {std::size_t{0}, std::size_t{1}, std::size_t{100}, size + 1}) {
    CAPTURE(length);
    for (const std::size_t offset :
         {std::size_t{0}, size / 3, toast::default_chunk_size - 1, size - 1, size, SIZE_MAX}) {
      CAPTURE(offset);
      const MutableBytes output = output_memory.place(length, Edge::end);
      const Result result = toast::decompress_slice(datum, offset, output, value.options());
      REQUIRE(result);
      REQUIRE(same_bytes(output.first(result.size), part(value.plain, offset, length)));
    }
    const MutableBytes output = output_memory.place(length, Edge::end);
    const Result result = toast::decompress_suffix(datum, output, value.options());
    REQUIRE(result);
    REQUIRE(same_bytes(output.first(result.size),
                       part(value.plain, size - std::min(size, length), length)));
  }
}

}  // namespace pglz::test

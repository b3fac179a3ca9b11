// Everything that reads runs in a thread with a small stack. tests/encode does the same for
// writing.
#include <doctest/doctest.h>

#include <cstring>

#include "pglz/jsonb.hpp"
#include "pglz/libpglz.h"
#include "pglz/pglz.hpp"
#include "pglz/toast_reader.hpp"
#include "support/salvage.hpp"
#include "support/small_stack.hpp"
#include "support/streams.hpp"
#include "toast/values.hpp"

using namespace pglz;
using namespace pglz::test;

namespace {

/// Large enough for slices to skip. Its long tags lead into the parser that takes the most stack.
const StreamBuilder& large_value() {
  static const StreamBuilder value = [] {
    Random random(1);
    StreamBuilder builder;
    extend(builder, 1'000'000, {.match_percent = 15, .max_length = 30, .max_offset = 500}, random);
    return builder;
  }();
  return value;
}

/// An emulated kernel needs more stack than the real one.
void for_each_real_kernel(const std::function<void()>& check) {
  for (const std::string kernel : kernels()) {
    CAPTURE(kernel);
    REQUIRE(select_kernel(kernel));
    check();
  }
}

Source fetched(const Buffer& bytes) {
  const auto read = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    std::memcpy(buffer, static_cast<const std::uint8_t*>(context) + offset, size);
    return true;
  };
  return {bytes.size(), read, const_cast<std::uint8_t*>(bytes.data())};
}

}  // namespace

TEST_CASE("decoding a whole stream") {
  const StreamBuilder& value = large_value();
  Buffer output(value.raw.size());
  for_each_real_kernel([&] {
    CHECK(succeeds_on_small_stack([&] {
      return decompress(value.stream, output) && decompress_prefix(value.stream, output) &&
             validate(value.stream) &&
             StreamDecoder().decode(value.stream, output).written == output.size();
    }));
  });
}

TEST_CASE("slices and indexes") {
  const StreamBuilder& value = large_value();
  Buffer damaged = value.stream;
  // Whichever byte is a control byte, a tag with offset 0 follows.
  for (std::size_t at = 100'000; at < 100'200; ++at) damaged[at] = at % 4 == 0 ? 0x0f : 0;
  Buffer saved(index_bound(value.raw.size()));
  Buffer memory(10'000);
  for_each_real_kernel([&] {
    for (const Source& source : {Source(value.stream), fetched(value.stream)}) {
      SeekIndex index;
      CHECK(succeeds_on_small_stack([&] {
        const Result built = build_index(source, saved);
        return built && index.load({saved.data(), built.size}, source) && index.verify(source);
      }));
      for (const std::size_t size : {100, 10'000}) {
        const MutableBytes output(memory.data(), size);
        for (const ReadOptions& options :
             {ReadOptions{}, {.raw_size = value.raw.size()}, {.index = &index}}) {
          CHECK(succeeds_on_small_stack([&] {
            return decompress_slice(source, 10'000, output, options) &&
                   decompress_slice(source, 700'000, output, options) &&
                   decompress_suffix(source, output, options) &&
                   decompress_range(source, from_start(50'000), from_end(1), output, options);
          }));
        }
      }
    }
    CHECK(succeeds_on_small_stack([&] {
      std::size_t written = 0;
      return libpglz_decompress_suffix(value.stream.data(), value.stream.size(), memory.data(), 100,
                                       &written) == LIBPGLZ_OK &&
             !decompress_range(damaged, from_end(990'000), from_end(0), memory);
    }));
  });
}

TEST_CASE("stored values") {
  StoredValue value = stored(large_value().raw);
  const toast::Options options = value.options();
  Buffer output(value.plain.size());
  const MutableBytes part(output.data(), 100);
  LossyValue lossy(large_value().stream, output.size());
  lossy.lost = {3, 50};
  const toast::SalvageSink discard{[](void*, ConstBytes) { return true; }};
  for_each_real_kernel([&] {
    CHECK(succeeds_on_small_stack([&] {
      return toast::decompress(value.datum, output, options) &&
             toast::decompress_slice(value.datum, 400'000, part, options) &&
             toast::decompress_slice(value.datum, 10'000, part, options) &&
             toast::decompress_suffix(value.datum, part, options);
    }));
    CHECK(succeeds_on_small_stack([&] {
      toast::Reader reader;
      toast::SalvageReport report;
      ConstBytes bytes;
      const bool read = reader.open(value.datum, options) && reader.read(400'000, part) &&
                        reader.prefix(50'000, bytes) && reader.stream(60'000, bytes) &&
                        reader.validate() && reader.read_all(output) && reader.detoast(bytes);
      static_cast<void>(lossy.open(reader));
      static_cast<void>(reader.salvage(discard, report));
      return read && report.lost_chunks == lossy.lost.size();
    }));
  });
}

TEST_CASE("jsonb") {
  StoredValue value = sample("inline_pglz_jsonb");
  const jsonb::TextSink discard{[](void*, ConstBytes) { return true; }};
  Buffer output(value.plain.size() + jsonb::extract_overhead);
  CHECK(succeeds_on_small_stack([&] {
    toast::Reader reader;
    jsonb::Node root;
    return reader.open(value.datum) && jsonb::root(reader, root) &&
           jsonb::extract(reader, root, output) && jsonb::validate(value.plain) &&
           jsonb::print(value.plain, discard);
  }));
}

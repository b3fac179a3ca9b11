// Headers and whole values, good and bad.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>

#include "pglz/toast.hpp"
#include "support/files.hpp"
#include "toast/values.hpp"

namespace pglz::test {
namespace {

using toast::ByteOrder;
using toast::Form;
using toast::Header;
using toast::Method;

struct Sample {
  const char* name;
  Form form;
  Method method;
};

constexpr std::array samples{
    Sample{"short_text", Form::short_plain, Method::none},
    Sample{"plain4_text", Form::plain, Method::none},
    Sample{"inline_pglz_text", Form::compressed, Method::pglz},
    Sample{"inline_pglz_jsonb", Form::compressed, Method::pglz},
    Sample{"inline_lz4_text", Form::compressed, Method::lz4},
    Sample{"external_raw_bytea", Form::external, Method::none},
    Sample{"external_pglz_text", Form::external, Method::pglz},
    Sample{"external_lz4_text", Form::external, Method::lz4},
};

Header header_of(const StoredValue& value) {
  Header header;
  REQUIRE(toast::inspect(value.datum, header, {.byte_order = value.byte_order}));
  return header;
}

Result inspect_hex(const char* hex) {
  Header header;
  return toast::inspect(from_hex(hex), header);
}

TEST_CASE("the values that a server stored are read") {
  for (const Sample& expected : samples) {
    CAPTURE(std::string(expected.name));
    StoredValue value = sample(expected.name);
    const Header header = header_of(value);
    CHECK(header.form == expected.form);
    CHECK(header.method == expected.method);
    CHECK(header.datum_size == value.datum.size());
    CHECK(header.raw_size == value.plain.size());
    CHECK(header.header_size + header.stored_size ==
          value.datum.size() + value.joined_chunks().size());

    Buffer output(value.plain.size());
    if (!toast::supports(header.method)) {
      CHECK(toast::decompress(value.datum, output, value.options()).status == Status::unsupported);
      continue;
    }
    check_reads(value);
    if (header.form == Form::external && header.method != Method::none) {
      CHECK(toast::decompress_stored(value.joined_chunks(), output));
      CHECK(output == value.plain);
    }
    output.pop_back();
    CHECK(toast::decompress(value.datum, output, value.options()).status ==
          Status::output_too_small);
  }
}

TEST_CASE("a datum cut anywhere is truncated, and gives its valid prefix") {
  GuardedMemory memory;
  for (const Sample& each : samples) {
    if (!toast::supports(each.method)) continue;
    StoredValue value = sample(each.name);
    const Header whole = header_of(value);
    Buffer output(value.plain.size());
    std::size_t recovered = 0;
    for (std::size_t size = 0; size < value.datum.size(); ++size) {
      const ConstBytes cut = memory.place(ConstBytes(value.datum).first(size), Edge::end);
      Header header;
      REQUIRE(bool(toast::inspect(cut, header)) == (size >= whole.header_size));
      const Result result = toast::decompress(cut, output, value.options());
      REQUIRE(result == Result{Status::truncated_value, result.size, size});
      REQUIRE(std::equal(output.data(), output.data() + result.size, value.plain.data()));
      REQUIRE(toast::decompress_suffix(cut, output, value.options()).status ==
              Status::truncated_value);
      recovered = result.size;
    }
    if (each.form != Form::external) CHECK(recovered > value.plain.size() * 9 / 10);
  }
}

TEST_CASE("no flipped bit leads outside the buffers, or lets old memory through") {
  GuardedMemory input_memory;
  GuardedMemory output_memory;
  for (const Sample& each : samples) {
    StoredValue value = sample(each.name);
    for (std::size_t bit = 0; bit < 8 * std::min<std::size_t>(value.datum.size(), 200); ++bit) {
      const MutableBytes datum = input_memory.place(value.datum, Edge::end);
      datum[bit / 8] ^= 1U << bit % 8;
      const auto read = [&](std::uint8_t fill) {
        const MutableBytes whole = output_memory.place(value.plain.size(), Edge::end, fill);
        const std::size_t size = toast::decompress(datum, whole, value.options()).size;
        Buffer seen(whole.data(), whole.data() + size);
        const MutableBytes end = output_memory.place(100, Edge::end, fill);
        const std::size_t length = toast::decompress_suffix(datum, end, value.options()).size;
        seen.insert(seen.end(), end.data(), end.data() + length);
        return seen;
      };
      REQUIRE(read(0x00) == read(0xff));
    }
  }
}

TEST_CASE("a bad header is named, with its position") {
  CHECK(inspect_hex("0c000000") == Result{Status::bad_header, 0, 0});          // Of 3 bytes.
  CHECK(inspect_hex("1e00000000000000") == Result{Status::bad_header, 0, 0});  // Of 7 bytes.
  CHECK(inspect_hex("42000000ffffff0f") == Result{Status::bad_header, 0, 4});  // 256 MB from 8.
  CHECK(inspect_hex("4200000020000080") == Result{Status::unsupported, 0, 4});
  CHECK(inspect_hex("42000000200000c0") == Result{Status::unsupported, 0, 4});
  for (const char* tag : {"0101", "0102", "0103", "0104", "0113"}) {
    CHECK(inspect_hex(tag) == Result{Status::unsupported, 0, 1});
  }
  CHECK(inspect_hex("011203000000000000000100000002000000") == Result{Status::bad_header, 0, 2});
  CHECK(inspect_hex("011200000040001000000100000002000000") == Result{Status::bad_header, 0, 2});
  CHECK(inspect_hex("011204100000011000000100000002000000") == Result{Status::bad_header, 0, 6});
  CHECK(inspect_hex("011204100000001000400100000002000000") == Result{Status::bad_header, 0, 6});
  CHECK(inspect_hex("011214000000030000000100000002000000") == Result{Status::bad_header, 0, 6});
  CHECK(inspect_hex("011204100000000800800100000002000000") == Result{Status::unsupported, 0, 6});
}

TEST_CASE("only the sizes tell whether an external value is compressed") {
  Header header;
  REQUIRE(toast::inspect(from_hex("011204100000001000000100000002000000"), header));
  CHECK(header == Header{Form::external, Method::none, 18, 18, 4096, 4096, 1, 2});
  REQUIRE(toast::inspect(from_hex("011204100000ff0f00000100000002000000"), header));
  CHECK(header == Header{Form::external, Method::pglz, 18, 18, 4095, 4096, 1, 2});
}

TEST_CASE("big-endian headers are read") {
  const auto read = [](const char* hex) {
    Header header;
    REQUIRE(toast::inspect(from_hex(hex), header, {.byte_order = ByteOrder::big}));
    return header;
  };
  CHECK(read("83") == Header{Form::short_plain, Method::none, 1, 3, 2, 2});
  CHECK(read("00010005") == Header{Form::plain, Method::none, 4, 65541, 65537, 65537});
  CHECK(read("4000010800001000") == Header{Form::compressed, Method::pglz, 8, 264, 256, 4096});
  CHECK(read("801200001004400008000000000100000002") ==
        Header{Form::external, Method::lz4, 18, 18, 2048, 4096, 1, 2});
}

TEST_CASE("damage in a stream is placed within the datum") {
  const Buffer datum = from_hex(
      "3200000009000000"
      "02610500");
  Buffer output(9);
  CHECK(toast::decompress(datum, output) == Result{Status::zero_offset, 1, 10});
  CHECK(toast::decompress_slice(datum, 2, output) == Result{Status::zero_offset, 0, 10});
  // One literal, where the header promises nine bytes.
  CHECK(toast::decompress_slice(from_hex("2a00000009000000"
                                         "0061"),
                                0, output) == Result{Status::truncated_stream, 0, 10});
  if (toast::supports(Method::lz4)) {
    CHECK(toast::decompress(from_hex("2a00000009000040"
                                     "1061"),
                            output)
              .status == Status::damaged_lz4);
  }
}

TEST_CASE("an lz4 match with offset 0 is damage, and shows no old memory") {
  if (!toast::supports(Method::lz4)) return;
  // "xyz" and 35 bytes from 3 back, 16 literals, a match of 295 with offset 0, and 12 literals.
  // Near a value's end, a slice would decode all of it.
  const Buffer datum = from_hex(
      "ca00000069010040"
      "3f78797a030010"
      "ff01303132333435363738396162636465660000"
      "ff15"
      "c0303132333435363738396162");
  const std::size_t offset_at = 33;
  Buffer output(361);
  CHECK(toast::decompress(datum, output) == Result{Status::damaged_lz4, 0, offset_at});
  CHECK(toast::decompress_stored(ConstBytes(datum).subspan(4), output).status ==
        Status::damaged_lz4);
  CHECK(toast::decompress_slice(datum, 0, {output.data(), 54}) == Result{.size = 54});
  CHECK(toast::decompress_slice(datum, 0, {output.data(), 55}).status == Status::damaged_lz4);
  const ConstBytes block = ConstBytes(datum).subspan(8);
  CHECK(toast::restore_page(block, {.server_version = 15, .flags = 0x08}, output).status ==
        Status::damaged_lz4);

  Buffer mended = datum;
  mended[offset_at] = 1;
  CHECK(toast::decompress(mended, output) == Result{.size = 361});
}

TEST_CASE("the size limit applies before anything is fetched") {
  StoredValue value = sample("external_pglz_text");
  toast::Options options = value.options();
  options.max_size = value.plain.size() - 1;
  Buffer output(value.plain.size());
  Header header;
  CHECK(toast::inspect(value.datum, header, options).status == Status::too_large);
  CHECK(header.raw_size == value.plain.size());
  CHECK(toast::decompress(value.datum, output, options).status == Status::too_large);
  CHECK(toast::decompress_slice(value.datum, 0, output, options).status == Status::too_large);
  CHECK(toast::decompress_stored(value.joined_chunks(), output, options).status ==
        Status::too_large);
  CHECK(value.calls == 0);
  ++options.max_size;
  CHECK(toast::decompress(value.datum, output, options));
}

TEST_CASE("a header without its pointer is plausible within what its method can do") {
  const auto plausible = [](const char* hex, std::size_t stored_size) {
    Header header;
    return bool(toast::inspect_stored(from_hex(hex), stored_size, header));
  };
  CHECK_FALSE(plausible("64000000", 100));
  CHECK(plausible("65000000", 100));
  CHECK(plausible("60220000", 100));  // 8800
  CHECK_FALSE(plausible("61220000", 100));
  CHECK(plausible("9c630040", 100));  // 25500, lz4
  CHECK_FALSE(plausible("9d630040", 100));
  CHECK_FALSE(plausible("65000080", 100));
  CHECK_FALSE(plausible("650000", 100));
  CHECK_FALSE(plausible("65000000", 4));
}

TEST_CASE("by default the samples are stored as the server did") {
  for (const Sample& each : samples) {
    if (each.method == Method::lz4) continue;
    const StoredValue expected = sample(each.name);
    const Header pointer = header_of(expected);
    toast::StoreOptions options{.value_id = pointer.value_id, .table_id = pointer.table_id};
    options.compression.char_sign = CharSign::signed_char;
    const StoredValue ours = stored(expected.plain, options);
    CHECK(ours.datum == expected.datum);
    CHECK(ours.chunks == expected.chunks);
  }
}

TEST_CASE("what is stored reads back, at every level, byte order and threshold") {
  for (const Level level : {Level::fast, Level::balanced, Level::best, Level::postgres}) {
    for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
      for (const std::size_t threshold : {0, 128, 2032, 8160}) {
        for (const std::size_t size : {0, 23, 24, 126, 127, 2004, 2005, 9000}) {
          toast::StoreOptions options{.byte_order = order, .threshold = threshold};
          options.compression.level = level;
          for (const Buffer& plain : {words(size), noise(size), Buffer(size, 'x')}) {
            StoredValue value = stored(plain, options);
            REQUIRE(24 + value.datum.size() <= std::max<std::size_t>(threshold, 48));
            check_reads(value);
          }
        }
      }
    }
  }
}

TEST_CASE("store needs no more room than its result") {
  GuardedMemory memory;
  for (const Buffer& plain : {words(5), words(500), Buffer(3000, 'x'), words(9000), noise(3000)}) {
    const StoredValue value = stored(plain);
    const std::size_t size = value.datum.size() + value.joined_chunks().size();
    Header header;
    CHECK(toast::store(plain, memory.place(size, Edge::end), header) == Result{Status::ok, size});
    for (const std::size_t less : {std::size_t{0}, std::size_t{5}, size - 1}) {
      CHECK(toast::store(plain, memory.place(less, Edge::end), header).status ==
            Status::output_too_small);
    }
  }
}

TEST_CASE("a stream that barely shrinks is never wrapped") {
  toast::StoreOptions options;
  options.compression.strategy.reset();
  CHECK(header_of(stored(noise(3000), options)).method == Method::none);

  Buffer header(8);
  CHECK(toast::max_stream_size(11) == 0);
  CHECK(toast::max_stream_size(100) == 89);
  CHECK(toast::write_compressed_header(100, 90, header).status == Status::invalid_argument);
  CHECK(toast::write_compressed_header(100, 89, header) == Result{Status::ok, 8});
  CHECK(header == from_hex("8601000064000000"));
  CHECK(toast::write_compressed_header(100, 89, header, ByteOrder::big));
  CHECK(header == from_hex("4000006100000064"));
}

TEST_CASE("headers are written up to the format's limit") {
  Buffer header(4);
  CHECK(toast::write_plain_header(toast::max_value_size, header) == Result{Status::ok, 4});
  CHECK(header == from_hex("fcffffff"));
  CHECK(toast::write_plain_header(toast::max_value_size + 1, header).status == Status::too_large);
  CHECK(toast::write_compressed_header(100, 50, header).status == Status::output_too_small);
  Header unused;
  CHECK(toast::store({}, header, unused, {.value_id = 1ULL << 32U}).status ==
        Status::invalid_argument);
}

}  // namespace
}  // namespace pglz::test

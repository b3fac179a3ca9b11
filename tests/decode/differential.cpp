// The decoder against PostgreSQL's, on recorded, real, generated and damaged streams.
#include <doctest/doctest.h>

#include <sstream>
#include <string>

#include "decode/agreement.hpp"
#include "pglz/decode.hpp"
#include "pglz/libpglz.h"
#include "support/files.hpp"
#include "support/kernels.hpp"
#include "support/printing.hpp"
#include "support/reference.hpp"
#include "support/streams.hpp"

using namespace pglz;
using namespace pglz::test;

TEST_CASE("recorded results of PostgreSQL 15 and 18") {
  const Buffer file = read_file(corpus_path("decompress-vectors.tsv"));
  std::istringstream lines(std::string(file.begin(), file.end()));
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    CAPTURE(line);
    std::string name;
    std::string input_hex;
    std::string output_hex;
    std::int32_t raw_size = 0;
    std::int32_t in_15 = 0;
    std::int32_t in_18 = 0;
    bool complete = false;
    std::istringstream(line) >> name >> input_hex >> raw_size >> complete >> in_15 >> in_18 >>
        output_hex;
    const Buffer stream = from_hex(input_hex);
    const Buffer expected = from_hex(output_hex);
    for_each_kernel([&] {
      Buffer output(std::max(raw_size, 0));
      const std::int32_t produced = libpglz_pg_decompress(
          reinterpret_cast<const char*>(stream.data()), static_cast<std::int32_t>(stream.size()),
          reinterpret_cast<char*>(output.data()), raw_size, complete);
      CHECK_EQ(produced, in_15);
      CHECK_EQ(produced, in_18);
      CHECK(same_bytes({output.data(), expected.size()}, expected));
    });
    if (raw_size >= 0) static_cast<void>(check_agreement(stream, raw_size));
    ++count;
  }
  CHECK_GE(count, 50);
}

TEST_CASE("real data, whole and in pieces") {
  for (const Buffer& data : real_data()) {
    for (const std::size_t piece_size : {data.size(), std::size_t{8192}, std::size_t{2048}}) {
      for (std::size_t at = 0; at + piece_size <= data.size(); at += 3 * piece_size) {
        const Buffer stream = reference::compress({&data[at], piece_size});
        if (!stream.empty()) CHECK(check_agreement(stream, piece_size));
      }
    }
  }
}

TEST_CASE("generated streams of every shape") {
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const StreamBuilder value = random_stream(random.size(seed % 50 == 0 ? 18 : 14), random);
    CHECK(check_agreement(value.stream, value.raw.size()));
    CHECK_EQ(validate(value.stream), Result{.size = value.raw.size()});
    Buffer output(value.raw.size());
    CHECK(decompress(value.stream, output));
    CHECK(same_bytes(output, value.raw));
    // Too little room, and too much.
    static_cast<void>(check_agreement(value.stream, random.between(0, value.raw.size() + 300)));
  }
}

TEST_CASE("damaged streams") {
  std::size_t refused = 0;
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const StreamBuilder value = random_stream(random.size(15), random);
    refused += check_agreement(damage(value.stream, random), value.raw.size()) ? 0 : 1;
  }
  CHECK_GT(refused, 1000);
}

TEST_CASE("noise after a whole window of output") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Buffer stream = StreamBuilder().literals(4096, random).stream;
    for (std::size_t left = random.size(13); left != 0; --left) stream.push_back(random.byte());
    static_cast<void>(check_agreement(stream, validate(stream).size + seed % 2 * 500));
  }
}

TEST_CASE("the prefix bound is PostgreSQL's") {
  for (const std::int32_t total : {INT32_MIN, -1, 0, 1, 12, 1000, INT32_MAX}) {
    for (const std::int32_t size : {-9, -1, 0, 1, 7, 8, 9, 887, 888, 1 << 30, INT32_MAX}) {
      const std::int32_t expected = pglz_maximum_compressed_size(size, total);
      CHECK_EQ(libpglz_pg_maximum_compressed_size(size, total), expected);
      if (size >= 0 && total >= 0) CHECK_EQ(prefix_input_bound(size, total), expected);
    }
  }
  CHECK_EQ(prefix_input_bound(SIZE_MAX - 1, SIZE_MAX), SIZE_MAX);
}

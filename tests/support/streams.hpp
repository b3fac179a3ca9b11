// A seeded generator of valid streams, in shapes that PostgreSQL's compressor never writes too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

#include "support/buffers.hpp"

namespace pglz::test {

/// The same numbers on every machine, unlike the standard distributions.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Both ends included.
  std::size_t between(std::size_t low, std::size_t high) {
    return low + static_cast<std::size_t>(engine_() % (std::uint64_t{high - low} + 1));
  }
  bool percent(std::size_t chance) { return between(0, 99) < chance; }
  std::uint8_t byte() { return static_cast<std::uint8_t>(engine_()); }
  /// Up to 2^bits, with each order of magnitude as likely as the next.
  std::size_t size(std::size_t bits) { return between(0, std::size_t{1} << between(0, bits)); }

 private:
  std::mt19937_64 engine_;
};

/// Writes a stream item by item, and works out its output a byte at a time.
class StreamBuilder {
 public:
  StreamBuilder& literal(std::uint8_t byte);
  StreamBuilder& literals(std::size_t count, Random& random);
  /// A bad offset is written as it is, and adds nothing to `raw`.
  StreamBuilder& match(std::size_t offset, std::size_t length);

  Buffer stream;
  Buffer raw;

 private:
  void start_item(bool is_tag);

  std::size_t item_count_ = 0;
  std::size_t control_position_ = 0;
};

/// How the items of a stretch are drawn.
struct Shape {
  std::size_t match_percent = 50;
  std::size_t min_length = 3;
  std::size_t max_length = 273;
  std::size_t min_offset = 1;
  std::size_t max_offset = 4095;
  /// Literals look like the first byte of a long tag.
  bool misleading_literals = false;
};

Shape random_shape(Random& random);

/// Adds items until there are `raw_size` output bytes or a few more.
void extend(StreamBuilder& builder, std::size_t raw_size, const Shape& shape, Random& random);

/// An exact stream of about `raw_size` bytes, in one to four stretches of random shapes.
StreamBuilder random_stream(std::size_t raw_size, Random& random);

/// Where the group that starts at `at` ends.
std::size_t end_of_group(ConstBytes stream, std::size_t at);

/// Flips, overwrites, zeroes, inserts, drops or cuts off some bytes.
Buffer damage(Buffer stream, Random& random);

}  // namespace pglz::test

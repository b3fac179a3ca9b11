// Slice reads: which are made, and the ways to make them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "pglz/index.hpp"
#include "support/codecs.hpp"
#include "support/workloads.hpp"

namespace pglz::bench {

inline constexpr std::size_t slice_length = 100;

struct Read {
  ConstBytes stream;
  std::size_t raw_size = 0;
  std::size_t offset = 0;  ///< In the value.
  Value expected;
};
using Reads = std::vector<Read>;

/// The read is cut off where the value ends.
Read read_at(ConstBytes stream, const Value& value, std::size_t offset,
             std::size_t length = slice_length);

enum class Part { prefix, middle, suffix };
const char* name_of(Part part);

/// One read of each value.
Reads part_of_each(const Packed& packed, Part part);

/// Middles or suffixes of one large value. Middles lie between 40% and 60%. A stream has
/// only one end, so suffixes also come from the stream cut between two groups in its last quarter.
Reads part_of_large(ConstBytes stream, const Value& value, Part part);

/// `count` reads from all over the value.
Reads anywhere(ConstBytes stream, const Value& value, std::size_t count);

struct Reader {
  std::string name;
  /// Fills all of the output, or returns false.
  std::function<bool(const Read&, MutableBytes)> read;
};

bool postgres_prefix(ConstBytes stream, MutableBytes output);

/// Reads as a server does: it decodes up to the slice's end, and copies the slice out. Its buffer
/// is there already, which a server's isn't.
Reader decoding_reader(const std::string& name, PrefixDecoder decoder);
Reader postgres_reader();

/// decompress_slice() or decompress_suffix(), with no help: no raw size, index or scratch memory.
Reader our_reader(Part part);
/// decompress_slice(), told the raw size.
Reader sized_reader();
/// decompress_slice() with an index of the default spacing, which it builds and keeps.
Reader indexed_reader(ConstBytes stream, const Value& value);

Workload reading(const Reader& reader, const Reads& reads);

}  // namespace pglz::bench

#include "support/reads.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "pglz/decode.hpp"
#include "pglz/slice.hpp"
#include "support/reference.hpp"

namespace pglz::bench {
namespace {

constexpr std::size_t positions_per_file = 8;

Read part_of(ConstBytes stream, const Value& value, Part part) {
  const std::size_t last_offset = value.raw.size() - std::min(value.raw.size(), slice_length);
  const std::array<std::size_t, 3> offsets = {0, last_offset / 2, last_offset};
  return read_at(stream, value, offsets.at(static_cast<std::size_t>(part)));
}

struct Boundary {
  std::size_t stream = 0;
  std::size_t raw = 0;
};

/// Moves on by one control byte and its items, in a valid stream.
void skip_group(ConstBytes stream, Boundary& at) {
  const unsigned control = stream[at.stream++];
  for (unsigned item = 0; item < 8 && at.stream < stream.size(); ++item) {
    if ((control >> item & 1U) == 0) {
      ++at.stream;
      ++at.raw;
      continue;
    }
    const unsigned length_code = stream[at.stream] & 15U;
    at.stream += 2;
    at.raw += length_code + 3 + (length_code == 15 ? stream[at.stream++] : 0);
  }
}

bool filled(const Result& result, MutableBytes output) {
  return result && result.size == output.size();
}

}  // namespace

Read read_at(ConstBytes stream, const Value& value, std::size_t offset, std::size_t length) {
  const auto expected = value.raw.subspan(offset, std::min(length, value.raw.size() - offset));
  return {stream, value.raw.size(), offset, {value.file_offset + offset, expected}};
}

const char* name_of(Part part) {
  return std::array{"prefix", "middle", "suffix"}.at(static_cast<std::size_t>(part));
}

Reads part_of_each(const Packed& packed, Part part) {
  Reads reads;
  for (std::size_t i = 0; i < packed.values().size(); ++i) {
    reads.push_back(part_of(packed.stream(i), packed.values()[i], part));
  }
  return reads;
}

Reads part_of_large(ConstBytes stream, const Value& value, Part part) {
  Reads reads;
  const std::size_t size = value.raw.size();
  Boundary end;
  for (std::size_t i = 0; i < positions_per_file; ++i) {
    const std::size_t remaining = positions_per_file - 1 - i;
    if (part == Part::middle) {
      reads.push_back(
          read_at(stream, value, size / 5 * 2 + size / 5 / (positions_per_file - 1) * i));
      continue;
    }
    while (end.raw < size - size / 4 / positions_per_file * remaining) skip_group(stream, end);
    reads.push_back(
        part_of(stream.first(end.stream), {value.file_offset, value.raw.first(end.raw)}, part));
  }
  return reads;
}

Reads anywhere(ConstBytes stream, const Value& value, std::size_t count) {
  const std::size_t stride = value.raw.size() / count;
  Reads reads;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t offset = stride * i + scramble(i) % (stride + 1);
    reads.push_back(read_at(stream, value, std::min(offset, value.raw.size() - 1)));
  }
  return reads;
}

bool postgres_prefix(ConstBytes stream, MutableBytes output) {
  return reference::decompress(stream, output, false) == std::ssize(output);
}

Reader decoding_reader(const std::string& name, PrefixDecoder decoder) {
  return {name, [decoder](const Read& read, MutableBytes output) {
            if (read.offset == 0) return decoder(read.stream, output);
            const MutableBytes prefix = shared_output(read.offset + output.size());
            const bool succeeded = decoder(read.stream, prefix);
            std::memcpy(output.data(), &prefix[read.offset], output.size());
            return succeeded;
          }};
}

Reader postgres_reader() {
  return decoding_reader("PostgreSQL's partial decode", postgres_prefix);
}

Reader our_reader(Part part) {
  if (part == Part::suffix) {
    return {"decompress_suffix", [](const Read& read, MutableBytes output) {
              return filled(decompress_suffix(read.stream, output), output);
            }};
  }
  return {"decompress_slice", [](const Read& read, MutableBytes output) {
            return filled(decompress_slice(read.stream, read.offset, output), output);
          }};
}

Reader sized_reader() {
  return {"decompress_slice with a raw size", [](const Read& read, MutableBytes output) {
            const ReadOptions options{.raw_size = read.raw_size};
            return filled(decompress_slice(read.stream, read.offset, output, options), output);
          }};
}

Reader indexed_reader(ConstBytes stream, const Value& value) {
  const auto saved = std::make_shared<Buffer>(index_bound(value.raw.size()));
  SeekIndex index;
  Result result = build_index(stream, *saved);
  if (result) result = index.load({saved->data(), result.size}, stream);
  if (!result) {
    throw Mismatch{value.file_offset, std::string("indexing failed: ") + describe(result.status)};
  }
  return {"decompress_slice with an index", [saved, index](const Read& read, MutableBytes output) {
            const ReadOptions options{.index = &index};
            return filled(decompress_slice(read.stream, read.offset, output, options), output);
          }};
}

Workload reading(const Reader& reader, const Reads& reads) {
  std::size_t total = 0;
  for (const Read& read : reads) total += read.expected.raw.size();
  const auto for_each_read = [reads, slices = std::make_shared<Buffer>(total)](const auto& visit) {
    return [=] {
      std::uint8_t* next = slices->data();
      for (const Read& read : reads) {
        visit(read, MutableBytes(next, read.expected.raw.size()));
        next += read.expected.raw.size();
      }
    };
  };
  return {
      for_each_read([](const Read& read, MutableBytes out) {
        shared_output(read.raw_size);
        poison(read.expected, out);
      }),
      for_each_read([reader](const Read& read, MutableBytes out) {
        if (!reader.read(read, out)) expect(read.expected, out, reader.name, false);
      }),
      for_each_read([name = reader.name](const Read& read, MutableBytes out) {
        expect(read.expected, out, name);
      }),
  };
}

}  // namespace pglz::bench

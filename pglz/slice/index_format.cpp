#include "slice/index_format.hpp"

#include <algorithm>

#include "format/memory.hpp"
#include "slice/hash.hpp"

namespace pglz::slice {
namespace {

constexpr std::size_t sample_size = 64;

template <class... Fields>
void load_fields(const std::uint8_t* from, Fields&... fields) {
  ((fields = format::load<Fields>(from), from += sizeof fields), ...);
}

template <class... Fields>
void save_fields(std::uint8_t* to, Fields... fields) {
  ((format::store(to, fields), to += sizeof fields), ...);
}

std::uint32_t hash_sample(StreamFetcher& fetcher, std::size_t position, std::uint32_t seed) {
  const ConstBytes bytes = fetcher.view(position, sample_size);
  return XXH32(bytes.data(), std::min(bytes.size(), sample_size), seed);
}

}  // namespace

IndexHeader IndexHeader::load(const std::uint8_t* from) {
  IndexHeader header;
  load_fields(from + magic.size(), header.version, header.ends_hash, header.stream_size,
              header.raw_size, header.spacing, header.stream_hash);
  return header;
}

void IndexHeader::save(std::uint8_t* to) const {
  save_fields(std::copy(magic.begin(), magic.end(), to), version, ends_hash, stream_size, raw_size,
              spacing, stream_hash);
}

Checkpoint Checkpoint::load(const std::uint8_t* from) {
  Checkpoint point;
  load_fields(from, point.input_position, point.window_position, point.window_size, point.control,
              point.pending_offset, point.pending_length, point.sample_hash);
  return point;
}

void Checkpoint::save(std::uint8_t* to) const {
  save_fields(to, input_position, window_position, window_size, control, pending_offset,
              pending_length, sample_hash);
}

std::uint64_t index_checksum(ConstBytes index) {
  return XXH3_64bits(index.data(), index.size() - index_checksum_size);
}

std::uint32_t sample_hash(StreamFetcher& fetcher, std::size_t position) {
  return hash_sample(fetcher, position, 0);
}

std::uint32_t ends_hash(StreamFetcher& fetcher) {
  const std::uint32_t start_hash = sample_hash(fetcher, 0);
  return hash_sample(fetcher, fetcher.size() - std::min(fetcher.size(), sample_size), start_hash);
}

}  // namespace pglz::slice

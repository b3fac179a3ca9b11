#include "slice/index_read.hpp"

#include <algorithm>

#include "format/memory.hpp"
#include "pglz/index.hpp"
#include "slice/forward.hpp"
#include "slice/hash.hpp"
#include "slice/index_format.hpp"

namespace pglz {
namespace slice {
namespace {

std::size_t table_position(ConstBytes index, const IndexHeader& header) {
  return index.size() - index_checksum_size -
         static_cast<std::size_t>(header.checkpoint_count()) * Checkpoint::saved_size;
}

/// A checksum is easy to forge, so these are what keeps a read inside its buffers.
bool is_sound(const Checkpoint& point, const IndexHeader& header, std::size_t windows_end) {
  const bool window_fits = point.window_size <= format::max_offset &&
                           point.window_position >= IndexHeader::saved_size &&
                           point.window_position <= windows_end &&
                           point.window_size <= windows_end - point.window_position;
  const bool match_fits = point.pending_length < format::max_match &&
                          point.pending_offset <= point.window_size &&
                          (point.pending_length == 0 || point.pending_offset != 0);
  return window_fits && match_fits && point.input_position <= header.stream_size &&
         point.control >= format::ControlBits::none_left &&
         point.control <= format::ControlBits::largest;
}

Result check_saved_form(ConstBytes index) {
  const auto damage_at = [](std::size_t position) {
    return Result{Status::damaged_index, 0, position};
  };
  if (index.size() < empty_index_size) return damage_at(index.size());
  if (!std::equal(IndexHeader::magic.begin(), IndexHeader::magic.end(), index.begin())) {
    return damage_at(0);
  }
  const std::size_t checksum_position = index.size() - index_checksum_size;
  if (format::load<std::uint64_t>(&index[checksum_position]) != index_checksum(index)) {
    return damage_at(checksum_position);
  }
  const IndexHeader header = IndexHeader::load(index.data());
  if (header.version != IndexHeader::current_version) {
    return {Status::unsupported, 0, IndexHeader::magic.size()};
  }
  if (header.spacing < min_index_spacing ||
      header.checkpoint_count() > (index.size() - empty_index_size) / Checkpoint::saved_size) {
    return damage_at(IndexHeader::magic.size());
  }
  if (header.raw_size >= SIZE_MAX) return {Status::too_large, 0, IndexHeader::magic.size()};
  const std::size_t table = table_position(index, header);
  for (std::size_t at = table; at < checksum_position; at += Checkpoint::saved_size) {
    if (!is_sound(Checkpoint::load(&index[at]), header, table)) return damage_at(at);
  }
  return {};
}

}  // namespace

std::size_t read_with_index(StreamFetcher& fetcher, ConstBytes index, std::size_t offset,
                            MutableBytes output) {
  const IndexHeader header = IndexHeader::load(index.data());
  if (header.stream_size != fetcher.size()) fetcher.fail(Status::index_mismatch, 0);
  if (fetcher.failed() || offset >= header.raw_size) return 0;

  decode::ResumePoint start;
  ConstBytes history;
  if (const auto number = static_cast<std::size_t>(offset / header.spacing); number != 0) {
    const Checkpoint point = Checkpoint::load(
        &index[table_position(index, header) + (number - 1) * Checkpoint::saved_size]);
    start = {static_cast<std::size_t>(point.input_position),
             static_cast<std::size_t>(number * header.spacing),
             {point.control},
             {point.pending_offset, point.pending_length}};
    history = index.subspan(static_cast<std::size_t>(point.window_position), point.window_size);
    if (sample_hash(fetcher, start.input_position) != point.sample_hash) {
      fetcher.fail(Status::index_mismatch, start.input_position);
    }
  }
  const std::size_t size =
      std::min(output.size(), static_cast<std::size_t>(header.raw_size) - offset);
  ForwardDecoder decoder(fetcher);
  decoder.restart(start, history);
  if (decoder.read(offset, output.first(size)) != size) {
    fetcher.fail(Status::index_mismatch, fetcher.size());
  }
  return size;
}

}  // namespace slice

Result SeekIndex::load(ConstBytes saved, const Source& stream) noexcept {
  saved_ = {};
  if (const Result result = slice::check_saved_form(saved); !result) return result;
  const auto header = slice::IndexHeader::load(saved.data());
  slice::StreamFetcher fetcher(stream, {});
  if (header.stream_size != stream.size() || header.ends_hash != slice::ends_hash(fetcher)) {
    fetcher.fail(Status::index_mismatch, 0);
  }
  if (fetcher.failed()) return fetcher.failure();
  saved_ = saved;
  return {};
}

Result SeekIndex::verify(const Source& stream, Cancel cancel) const noexcept {
  if (saved_.empty()) return {Status::invalid_argument};
  const auto header = slice::IndexHeader::load(saved_.data());
  slice::StreamFetcher fetcher(stream, cancel);
  if (header.stream_size != stream.size() ||
      header.stream_hash != slice::StreamHash().finish(fetcher)) {
    fetcher.fail(Status::index_mismatch, 0);
  }
  return fetcher.failure();
}

std::size_t SeekIndex::raw_size() const noexcept {
  if (saved_.empty()) return 0;
  return static_cast<std::size_t>(slice::IndexHeader::load(saved_.data()).raw_size);
}

}  // namespace pglz

// Builds a seek index, in one decode of the stream.
//
// Decoding can go on from any output position, given the decoder's state there and the earlier
// bytes that later matches copy. A checkpoint saves both. Matches reach back at most 4095 bytes, so
// reading the tags of the next 4095 bytes tells how much of the earlier output must be kept.
#include <algorithm>

#include "format/items.hpp"
#include "format/memory.hpp"
#include "pglz/decode.hpp"
#include "pglz/index.hpp"
#include "slice/forward.hpp"
#include "slice/hash.hpp"
#include "slice/index_format.hpp"

namespace pglz {
namespace {

using slice::Checkpoint;
using slice::IndexHeader;

/// How far the items after `point` reach back into the output before it. 0 at a restart point.
std::size_t reach_back(slice::StreamFetcher& fetcher, const decode::ResumePoint& point) {
  const std::size_t input_size = prefix_input_bound(format::max_offset, fetcher.size());
  format::ItemReader items(fetcher.view(point.input_position, input_size), point.control);
  std::size_t distance = point.pending.length;
  std::size_t reach = distance != 0 ? point.pending.offset : 0;
  for (format::Item item; distance + reach < format::max_offset && items.next(item);
       distance += item.length) {
    if (item.offset > distance + reach) reach = item.offset - distance;
  }
  return reach;
}

/// The number of checkpoints is known only at the end. So windows fill the buffer from the front,
/// checkpoints wait at its back, and finish() closes the gap.
class IndexWriter {
 public:
  /// `output` holds at least an empty index.
  explicit IndexWriter(MutableBytes output)
      : output_(output), back_(output.size() - slice::index_checksum_size) {}

  bool add(Checkpoint checkpoint, ConstBytes window) {
    if (back_ - front_ < window.size() + Checkpoint::saved_size) return false;
    checkpoint.window_position = front_;
    checkpoint.window_size = static_cast<std::uint16_t>(window.size());
    std::copy(window.begin(), window.end(), output_.data() + front_);
    front_ += window.size();
    back_ -= Checkpoint::saved_size;
    checkpoint.save(output_.data() + back_);
    // Reversing the whole table at the end puts both the records and their bytes in order.
    std::reverse(output_.data() + back_, output_.data() + back_ + Checkpoint::saved_size);
    return true;
  }

  std::size_t finish(const IndexHeader& header) {
    header.save(output_.data());
    const auto table = output_.first(output_.size() - slice::index_checksum_size).subspan(back_);
    std::reverse(table.begin(), table.end());
    std::memmove(output_.data() + front_, table.data(), table.size());
    const std::size_t size = front_ + table.size() + slice::index_checksum_size;
    format::store(output_.data() + front_ + table.size(),
                  slice::index_checksum(output_.first(size)));
    return size;
  }

 private:
  MutableBytes output_;
  std::size_t front_ = IndexHeader::saved_size;
  std::size_t back_;
};

/// Whether the stream produces anything after `point`. A bad match doesn't, so that its damage is
/// reported and not a lack of room for a checkpoint.
bool has_more_output(slice::StreamFetcher& fetcher, const decode::ResumePoint& point) {
  format::ItemReader items(fetcher.view(point.input_position, 1 + format::long_tag_size),
                           point.control);
  format::Item item;
  if (point.pending.length != 0) return true;
  if (!items.next(item)) return false;
  return !item.is_match || (item.offset != 0 && item.offset <= point.output_position);
}

bool add_checkpoint(IndexWriter& writer, slice::StreamFetcher& fetcher,
                    const decode::WindowDecoder& window) {
  const decode::ResumePoint& point = window.point();
  const bool inside_match = point.pending.length != 0;
  const ConstBytes recent = window.recent_output();
  // Only damage reaches further than the output goes, and decoding is about to report it.
  const std::size_t reach = std::min(reach_back(fetcher, point), recent.size());
  const Checkpoint checkpoint{
      .input_position = point.input_position,
      .control = static_cast<std::uint16_t>(point.control.bits),
      .pending_offset = static_cast<std::uint16_t>(inside_match ? point.pending.offset : 0),
      .pending_length = static_cast<std::uint16_t>(point.pending.length),
      .sample_hash = slice::sample_hash(fetcher, point.input_position)};
  return writer.add(checkpoint, recent.last(reach)) ||
         fetcher.fail(Status::output_too_small, point.input_position);
}

}  // namespace

std::size_t index_bound(std::size_t raw_size, std::size_t spacing) noexcept {
  const IndexHeader header{.raw_size = raw_size, .spacing = std::max(spacing, min_index_spacing)};
  constexpr std::size_t per_checkpoint = Checkpoint::saved_size + format::max_offset;
  const auto count = static_cast<std::size_t>(header.checkpoint_count());
  if (count > (SIZE_MAX - slice::empty_index_size) / per_checkpoint) return SIZE_MAX;
  return slice::empty_index_size + count * per_checkpoint;
}

Result build_index(const Source& stream, MutableBytes output, std::size_t spacing,
                   Cancel cancel) noexcept {
  if (spacing < min_index_spacing) return {Status::invalid_argument};
  if (output.size() < slice::empty_index_size) return {Status::output_too_small};

  slice::StreamFetcher fetcher(stream, cancel);
  slice::ForwardDecoder decoder(fetcher);
  slice::StreamHash hash;
  IndexWriter writer(output);
  for (std::size_t next = spacing;;) {
    // Hash ahead of the decoder, which then finds the same bytes still at hand.
    hash.extend(fetcher, decoder.input_position());
    if (decoder.next(next).empty()) break;
    if (decoder.position() == next && has_more_output(fetcher, decoder.window().point())) {
      add_checkpoint(writer, fetcher, decoder.window());
    }
    if (decoder.position() == next) next += std::min(spacing, SIZE_MAX - next);
  }
  if (decoder.position() == SIZE_MAX) fetcher.fail(Status::too_large, decoder.input_position());

  const IndexHeader header{.ends_hash = slice::ends_hash(fetcher),
                           .stream_size = stream.size(),
                           .raw_size = decoder.position(),
                           .spacing = spacing,
                           .stream_hash = hash.finish(fetcher)};
  if (fetcher.failed()) return fetcher.failure();
  return {.size = writer.finish(header)};
}

}  // namespace pglz

#include "chunks.hpp"

#include <algorithm>

#include "arguments.hpp"

namespace pglz::python {

ChunkSet::ChunkSet(nb::handle given, std::optional<std::size_t> chunk_size)
    : chunk_size_(chunk_size.value_or(toast::default_chunk_size)), size_is_chosen_(chunk_size) {
  if (chunk_size_ == 0) throw nb::value_error("chunk_size is 0");
  if (nb::isinstance<nb::tuple>(given) && nb::len(given) == 0) return;
  if (PyObject_CheckBuffer(given.ptr()) != 0) {
    joined_.emplace(given);
    return;
  }
  const nb::object items = nb::hasattr(given, "items") ? given.attr("items")() : nb::borrow(given);
  std::size_t place = 0;
  for (const nb::handle item : items) add(place++, item);
  const auto by_number = [](const Chunk& a, const Chunk& b) { return a.number < b.number; };
  std::sort(chunks_.begin(), chunks_.end(), by_number);
}

void ChunkSet::add(std::size_t place, nb::handle item) {
  if (item.is_none()) return;
  if (PyObject_CheckBuffer(item.ptr()) != 0) {
    chunks_.push_back({place, Buffer(item)});
    return;
  }
  std::int32_t number = 0;
  if (PySequence_Check(item.ptr()) == 0 || nb::len(item) != 2 ||
      PyIndex_Check(nb::object(item[0]).ptr()) == 0 || !nb::try_cast(nb::object(item[0]), number)) {
    throw nb::type_error("a chunk must be bytes, None, or a pair of chunk_seq and bytes");
  }
  const nb::object data = item[1];
  if (!data.is_none()) chunks_.push_back({to_size(number, "chunk_seq"), Buffer(data)});
}

ChunkSet::Position ChunkSet::first_from(std::size_t number) const {
  return std::partition_point(chunks_.begin(), chunks_.end(),
                              [&](const Chunk& chunk) { return chunk.number < number; });
}

toast::Chunks ChunkSet::fetcher(std::size_t stored_size) {
  if (!size_is_chosen_ && !chunks_.empty() && chunks_.front().number == 0) {
    const std::size_t first_size = chunks_.front().data.size();
    const std::size_t last_size = chunks_.back().data.size();
    if (last_size != 0 && last_size <= first_size &&
        std::uint64_t{chunks_.back().number} * first_size + last_size == stored_size) {
      chunk_size_ = first_size;
    }
  }
  const auto fetch = [](void* context, const toast::Header& /*pointer*/, std::size_t first,
                        std::size_t count, toast::ChunkSink& sink) {
    const auto& self = *static_cast<const ChunkSet*>(context);
    // The chunk after the run is delivered too, so that one beyond the value's last shows.
    auto chunk = self.first_from(first);
    while (chunk != self.chunks_.end() && sink.deliver(chunk->number, chunk->data) &&
           chunk->number < first + count) {
      ++chunk;
    }
    return true;
  };
  return {fetch, this, chunk_size_};
}

std::size_t ChunkSet::stored_size() const {
  if (joined_) return joined_->size();
  if (chunks_.empty()) return 0;
  const std::uint64_t full = std::uint64_t{chunks_.back().number} * chunk_size_;
  return std::min<std::uint64_t>(full + chunks_.back().data.size(), SIZE_MAX);
}

Status ChunkSet::find_sound(std::size_t number, ConstBytes& data) const {
  auto chunk = first_from(number);
  if (chunk == chunks_.end() || chunk->number != number) return Status::missing_chunk;
  data = chunk->data;
  for (++chunk; chunk != chunks_.end() && chunk->number == number; ++chunk) {
    if (!std::ranges::equal(data, ConstBytes(chunk->data))) return Status::repeated_chunk;
  }
  const bool may_be_short = chunk == chunks_.end();
  return data.size() == chunk_size_ || (may_be_short && data.size() < chunk_size_)
             ? Status::ok
             : Status::wrong_chunk_size;
}

bool ChunkSet::read(std::size_t offset, MutableBytes output) {
  while (!output.empty()) {
    const std::size_t number = offset / chunk_size_;
    ConstBytes data;
    if (const Status status = find_sound(number, data); status != Status::ok) {
      fault_ = {status, 0, number};
      return false;
    }
    data = data.subspan(offset % chunk_size_);
    const std::size_t size = std::min(data.size(), output.size());
    std::copy_n(data.begin(), size, output.begin());
    output = output.subspan(size);
    offset += size;
  }
  return true;
}

Source ChunkSet::source(std::size_t start) {
  start = std::min(start, stored_size());
  if (joined_) return ConstBytes(*joined_).subspan(start);
  source_start_ = start;
  const auto read = [](void* context, std::size_t offset, void* buffer, std::size_t size) {
    auto& self = *static_cast<ChunkSet*>(context);
    return self.read(self.source_start_ + offset, {buffer, size});
  };
  return {stored_size() - start, read, this};
}

Result ChunkSet::explain(Result result) const {
  if (result.status != Status::source_failed) return result;
  return {fault_.status, result.size, fault_.position};
}

}  // namespace pglz::python

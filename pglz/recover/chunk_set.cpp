// The set only keeps the chunks in order. What makes one sound is for toast::ChunkFetcher to say,
// as it is for the chunks that a server delivers.
#include <algorithm>
#include <span>

#include "pglz/recover.hpp"
#include "toast/chunks.hpp"
#include "toast/growing_buffer.hpp"

namespace pglz::recover {

struct ChunkSet::Entry {
  std::uint32_t number;
  std::uint32_t size;
  std::uint64_t place;
};

ChunkSet::ChunkSet(const toast::Allocator& allocator) noexcept
    : allocator_(toast::or_default(allocator)) {}

ChunkSet::~ChunkSet() {
  if (entries_ != nullptr) allocator_.release(allocator_.context, entries_);
}

void ChunkSet::reset(std::size_t chunk_size, Load loader, void* context) noexcept {
  chunk_size_ = chunk_size != 0 ? chunk_size : toast::default_chunk_size;
  load_ = loader;
  context_ = context;
  count_ = 0;
  is_sorted_ = true;
}

Result ChunkSet::add(std::size_t number, ConstBytes bytes) noexcept {
  return add_at(number, bytes.size(), reinterpret_cast<std::uintptr_t>(bytes.data()));
}

Result ChunkSet::add_at(std::size_t number, std::size_t size, std::uint64_t place) noexcept {
  if (count_ == capacity_) {
    const std::size_t capacity = std::max<std::size_t>(2 * capacity_, 16);
    void* const larger = allocator_.allocate(allocator_.context, capacity * sizeof(Entry));
    if (larger == nullptr) return {Status::out_of_memory};
    std::copy_n(entries_, count_, static_cast<Entry*>(larger));
    if (entries_ != nullptr) allocator_.release(allocator_.context, entries_);
    entries_ = static_cast<Entry*>(larger);
    capacity_ = capacity;
  }
  // What is cut down to this is as impossible as before.
  constexpr std::size_t most = INT32_MAX;
  const Entry entry{static_cast<std::uint32_t>(std::min(number, most)),
                    static_cast<std::uint32_t>(std::min(size, most)), place};
  is_sorted_ = is_sorted_ && (count_ == 0 || entries_[count_ - 1].number <= entry.number);
  entries_[count_++] = entry;
  return {};
}

ChunkSet::Entry* ChunkSet::first_from(std::size_t number) {
  const std::span entries(entries_, count_);
  if (!is_sorted_) std::ranges::sort(entries, {}, &Entry::number);
  is_sorted_ = true;
  return entries_ +
         (std::ranges::lower_bound(entries, number, {}, &Entry::number) - entries.begin());
}

const void* ChunkSet::load(const Entry& entry) const {
  if (entry.size == 0) return "";
  if (load_ == nullptr)
    return reinterpret_cast<const void*>(static_cast<std::uintptr_t>(entry.place));
  return load_(context_, entry.place, entry.size);
}

ConstBytes ChunkSet::bytes_of(std::size_t number) noexcept {
  const Entry* const entry = first_from(number);
  if (entry == entries_ + count_ || entry->number != number) return {};
  const void* const bytes = load(*entry);
  return {bytes, bytes == nullptr ? 0 : entry->size};
}

bool ChunkSet::deliver(std::size_t first, std::size_t count, toast::ChunkSink& sink) {
  for (const Entry* entry = first_from(first); entry != entries_ + count_; ++entry) {
    // The number of the chunk after the run is enough for one beyond the value's last to show.
    if (entry->number - first >= count) {
      sink.deliver(entry->number, {});
      break;
    }
    const void* const bytes = load(*entry);
    if (bytes == nullptr) return false;
    if (!sink.deliver(entry->number, {bytes, entry->size})) break;
  }
  return true;
}

toast::Chunks ChunkSet::chunks() noexcept {
  const auto fetch = [](void* context, const toast::Header& /*pointer*/, std::size_t first,
                        std::size_t count, toast::ChunkSink& sink) {
    return static_cast<ChunkSet*>(context)->deliver(first, count, sink);
  };
  return {fetch, this, chunk_size_};
}

void ChunkSet::infer_chunk_size(std::size_t stored_size) noexcept {
  if (count_ == 0 || first_from(0)->number != 0) return;
  const std::size_t first_size = entries_[0].size;
  const Entry& last = entries_[count_ - 1];
  if (last.size != 0 && last.size <= first_size &&
      std::uint64_t{last.number} * first_size + last.size == stored_size) {
    chunk_size_ = first_size;
  }
}

std::size_t ChunkSet::stored_size() noexcept {
  // So a salvage never writes more than this many times what it was given.
  constexpr std::size_t max_spread = 64;
  first_from(0);
  for (std::size_t count = count_; count != 0; --count) {
    const Entry& last = entries_[count - 1];
    const std::uint64_t end = std::uint64_t{last.number} * chunk_size_ +
                              std::clamp<std::size_t>(last.size, 1, chunk_size_);
    if (last.number / max_spread < count && end <= toast::max_value_size) return end;
  }
  return 0;
}

bool ChunkSet::has_repeats() noexcept {
  const std::span entries(first_from(0), count_);
  return std::ranges::adjacent_find(entries, {}, &Entry::number) != entries.end();
}

Result ChunkSet::check(std::size_t stored_size, std::size_t first) noexcept {
  const Entry* entry = first_from(first);
  const Entry* const end = entries_ + count_;
  const std::size_t count = stored_size == 0 ? 0 : (stored_size - 1) / chunk_size_ + 1;
  for (std::size_t number = first; number < count; ++number) {
    if (entry == end || entry->number != number) return {Status::missing_chunk, 0, number};
    const std::size_t start = number * chunk_size_;
    const std::size_t size = std::min(chunk_size_, stored_size - start);
    const Entry* const copies = entry;
    while (entry != end && entry->number == number) ++entry;
    if (entry - copies == 1 && copies->size == size) continue;

    toast::GrowingBuffer room(allocator_);
    if (!room.reserve(size)) return {Status::out_of_memory};
    const toast::Header plain{.stored_size = stored_size, .raw_size = stored_size};
    const bool refuses_repeats = false;
    toast::ChunkFetcher fetcher;
    fetcher.open(plain, stored_size, {.chunks = chunks()}, refuses_repeats);
    const Result read = fetcher.read(start, {room.data(), size});
    if (!read) return {read.status, copies->size, number};
  }
  return entry == end ? Result{} : Result{Status::surplus_chunk, entry->size, entry->number};
}

}  // namespace pglz::recover

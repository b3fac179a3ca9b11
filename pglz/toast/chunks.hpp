// Turns the caller's chunks into a run of bytes that can be read at any offset.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "pglz/toast.hpp"
#include "toast/layout.hpp"

namespace pglz::toast {

/// Reads the stored bytes of an external value, and checks every chunk that it touches.
class ChunkFetcher : public ChunkSink {
 public:
  // Not defaulted, which would let `{}` zero the cache.
  ChunkFetcher() {}  // NOLINT(modernize-use-equals-default)

  /// `options` has a fetch function and a chunk size. `header` and `refuses_repeats`, which makes
  /// even equal copies of a chunk a fault, must stay in place.
  void open(const Header& header, std::size_t stored_size, const Options& options,
            const bool& refuses_repeats);

  /// Fills `output` with the stored bytes from `offset` on, which must exist. After a failure the
  /// first `size` bytes of `output` are valid.
  Result read(std::size_t offset, MutableBytes output);

  /// A failure if a chunk beyond the last has been delivered.
  [[nodiscard]] Result has_no_surplus() const { return has_no_surplus_; }

  /// What ChunkSink::deliver() does.
  bool accept(std::size_t number, ConstBytes chunk);

 private:
  /// The most chunks in one call of the fetch function: 8 MB of the usual size.
  static constexpr std::size_t max_run = 4096;
  /// Reads of neighbouring ranges share the chunk between them, so chunks that were read only in
  /// part are kept. This holds two of the largest that a server makes, or eight of the usual size.
  static constexpr std::size_t cache_size = std::size_t{16} * 1024;
  static constexpr std::size_t max_slots = 8;

  /// The bytes of a chunk that the read in progress wants, and where they go.
  struct Overlap {
    ConstBytes from;
    std::uint8_t* to;
  };

  [[nodiscard]] std::size_t size_of(std::size_t number) const;
  [[nodiscard]] bool agrees_with_pointer(std::size_t number, ConstBytes chunk) const;
  [[nodiscard]] Overlap overlap(std::size_t number, ConstBytes chunk) const;
  [[nodiscard]] ConstBytes cached(std::size_t number) const;
  bool copy_from_cache(std::size_t number);
  void remember(std::size_t number, ConstBytes chunk);
  bool accept_repeat(std::size_t number, ConstBytes chunk);
  /// Returns the number of the first chunk that it didn't get.
  std::size_t fetch_run(std::size_t first, std::size_t count);
  bool fail(Status status, std::size_t position);

  const Header* pointer_ = nullptr;
  const bool* refuses_repeats_ = nullptr;
  std::size_t stored_size_ = 0;
  Chunks chunks_;
  std::size_t chunk_count_ = 0;
  /// What the stored bytes of a compressed value start with.
  std::array<std::uint8_t, word_size> stream_word_{};
  Result has_no_surplus_;

  // The read in progress.
  std::size_t offset_ = 0;
  MutableBytes output_;
  Result outcome_;
  std::size_t run_first_ = 0;
  std::size_t run_count_ = 0;
  std::bitset<max_run> delivered_;

  std::size_t slot_count_ = 0;
  std::size_t next_slot_ = 0;
  std::array<std::size_t, max_slots> cached_numbers_{};
  std::array<std::uint8_t, cache_size> cache_;
};

}  // namespace pglz::toast

// Gives slice reads the stream's bytes, whether they are in memory or have to be fetched.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "pglz/result.hpp"
#include "pglz/source.hpp"

namespace pglz::slice {

/// Fetches start small, so that a short read costs little, and grow as the read goes on. The
/// first failure, of the source or of its user, is kept and ends all reading.
class StreamFetcher {
 public:
  /// What a read may keep on the stack. With the decoder's own use, and the TOAST layer's, it must
  /// fit a thread of 64 KB.
  static constexpr std::size_t memory_size = std::size_t{22} * 1024;
  /// The most bytes that can be asked for at once: five TOAST chunks.
  static constexpr std::size_t max_view = std::size_t{10} * 1024;

  StreamFetcher(const Source& source, Cancel cancel) : source_(source), cancel_(cancel) {}

  [[nodiscard]] std::size_t size() const { return source_.size(); }
  [[nodiscard]] bool in_memory() const { return source_.data() != nullptr; }

  /// The memory that fetching doesn't need, for one decoder at a time.
  [[nodiscard]] MutableBytes spare_memory() {
    return MutableBytes(memory_).subspan(in_memory() ? 0 : max_view);
  }

  /// The bytes from `position` on: at least `count` of them unless the stream ends first, and none
  /// after a failure. Valid until the next call.
  ConstBytes view(std::size_t position, std::size_t count);

  /// The same, fetching more each time it is called. No more than `wanted` bytes will be used.
  ConstBytes view_ahead(std::size_t position, std::size_t count, std::size_t wanted = unknown_size);

  /// The same for a read that moves backwards: it fetches more of what lies before `position`.
  ConstBytes view_behind(std::size_t position, std::size_t count);

  /// Asks the caller whether to stop. Returns false after any failure.
  bool keep_going(std::size_t position);

  /// Returns false, for the caller to pass on.
  bool fail(Status status, std::size_t position);
  [[nodiscard]] bool failed() const { return !outcome_; }
  [[nodiscard]] const Result& failure() const { return outcome_; }

 private:
  /// About one TOAST chunk.
  static constexpr std::size_t first_fetch_size = 2048;

  [[nodiscard]] std::size_t end_of(std::size_t position, std::size_t count) const;
  [[nodiscard]] bool must_fetch(std::size_t position, std::size_t count) const;
  std::size_t next_fetch_size();
  void hold(std::size_t begin, std::size_t end);
  bool fetch(std::size_t begin, std::size_t end);

  const Source& source_;
  Cancel cancel_;
  Result outcome_;
  std::size_t fetch_size_ = first_fetch_size;
  std::size_t held_begin_ = 0;
  std::size_t held_end_ = 0;
  /// Fetched bytes lie at its start.
  alignas(64) std::array<std::uint8_t, memory_size> memory_;
};

}  // namespace pglz::slice

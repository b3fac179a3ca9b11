// Compression. Every level writes exact streams that any PostgreSQL reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/source.hpp"

namespace pglz {

/// Output is the same on every machine, except as CharSign says. Only that of Level::postgres is
/// also the same in every release.
enum class Level : int {
  fast = 0,
  balanced = 1,
  best = 2,      ///< The smallest stream, under the conditions in docs/compression.md.
  postgres = 3,  ///< Byte for byte what PostgreSQL writes.
};

/// PostgreSQL's PGLZ_Strategy, with its default values. The first four fields are give-up rules.
/// The last two steer the search of Level::postgres.
struct Strategy {
  std::int32_t min_input_size = 32;
  std::int32_t max_input_size = INT32_MAX;
  std::int32_t min_comp_rate = 25;
  std::int32_t first_success_by = 1024;
  std::int32_t match_size_good = 128;
  std::int32_t match_size_drop = 10;
};

/// PostgreSQL's PGLZ_strategy_default and PGLZ_strategy_always.
inline constexpr Strategy default_strategy{};
inline constexpr Strategy always_strategy{0, INT32_MAX, 0, INT32_MAX, 128, 6};

/// PostgreSQL hashes plain `char`s, so its output differs between x86 and Linux on Arm.
enum class CharSign : int { platform = 0, signed_char = 1, unsigned_char = 2 };

struct CompressOptions {
  Level level = Level::balanced;
  /// With a strategy, compression ends in Status::gave_up where its rules say so. Without, never.
  /// At every level, `first_success_by` is about the first match that PostgreSQL would find.
  std::optional<Strategy> strategy{};
  /// If not 0, no match reaches across a multiple of this many input bytes. Not for
  /// Level::postgres.
  std::size_t restart_interval = 0;
  /// Which machine Level::postgres imitates.
  CharSign char_sign = CharSign::platform;
  /// Polled at least once for each megabyte of input.
  Cancel cancel{};
};

/// A capacity that suffices for any input of this size; SIZE_MAX if there is none.
LIBPGLZ_API std::size_t compress_bound(std::size_t input_size) noexcept;

/// Writes a stream of `size` bytes to the start of `output`, or reports Status::output_too_small.
/// The rest of `output` is unspecified, as is all of it after a failure, when `size` is 0. Options
/// that don't go together are Status::invalid_argument. Level::best allocates up to 17 MiB; the
/// other levels take up to 56 KB of stack instead.
LIBPGLZ_API Result compress(ConstBytes input, MutableBytes output,
                            const CompressOptions& options = {}) noexcept;

/// Keeps the working memory of compress() between calls, and writes the same bytes. One thread at a
/// time may use it.
class LIBPGLZ_API Compressor {
 public:
  /// The bytes of memory that this level needs for inputs of up to `max_input_size` bytes.
  static std::size_t memory_size(Level level, std::size_t max_input_size = unknown_size) noexcept;

  /// `memory`, of any alignment, must outlive the compressor, which then never allocates. If it is
  /// empty the compressor allocates. A call that lacks memory reports Status::out_of_memory.
  explicit Compressor(const CompressOptions& options = {}, MutableBytes memory = {}) noexcept;
  Compressor(Compressor&& other) noexcept;
  Compressor& operator=(Compressor&& other) noexcept;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  ~Compressor();

  /// As pglz::compress() with this compressor's options. No call affects the next, failed or not.
  Result compress(ConstBytes input, MutableBytes output) noexcept;

 private:
  CompressOptions options_;
  MutableBytes memory_;
  bool owns_memory_ = false;
};

}  // namespace pglz

// How every function reports its outcome. Nothing in the library throws.
#pragma once

#include <cstddef>

#include "pglz/export.h"

namespace pglz {

/// The numbers are stable, and equal those of libpglz_status.
enum class Status : int {
  ok = 0,

  // A damaged stream.
  truncated_tag = 1,        ///< The input ends inside a tag.
  zero_offset = 2,          ///< A match has offset 0.
  offset_before_start = 3,  ///< A match reaches back before the first output byte.
  truncated_stream = 4,     ///< The input ends before the raw size is reached.
  trailing_input = 5,       ///< Input is left over once the raw size is reached.
  overshoot = 6,            ///< The last match runs past the raw size. PostgreSQL accepts this.

  // The call could not be carried out.
  output_too_small = 16,  ///< The result doesn't fit the output buffer.
  gave_up = 17,           ///< One of PostgreSQL's give-up rules applied.
  invalid_argument = 18,
  out_of_memory = 19,
  cancelled = 20,      ///< The caller's cancel function asked to stop.
  source_failed = 21,  ///< The caller's read function failed.
  too_large = 22,      ///< A size exceeds the caller's limit or the format's.
  unsupported = 23,    ///< A method, pointer tag or format version that this build doesn't know.

  // Seek indexes.
  damaged_index = 32,
  index_mismatch = 33,  ///< The index belongs to another stream.

  // Stored values.
  truncated_value = 48,  ///< There are fewer bytes than the header announces.
  bad_header = 49,       ///< A header or pointer contradicts itself.
  missing_chunk = 50,
  repeated_chunk = 51,
  wrong_chunk_size = 52,
  damaged_lz4 = 53,
  surplus_chunk = 54,  ///< There is a chunk beyond the value's last.
  damaged_jsonb = 55,

  // A table's pages.
  zeroed_page = 80,
  garbage_page = 81,
  foreign_page = 82,  ///< It belongs to an index or a sequence.
  torn_page = 83,     ///< Its items contradict it.
  wrong_checksum = 84,
  damaged_tuple = 85,
  column_mismatch = 86,  ///< A tuple doesn't fit the types of its columns.

  // WAL page images.
  damaged_zstd = 88,

  // A cluster's files.
  missing_segment = 96,
  no_commit_log = 97,
};

/// Whether the fault is one that shows only when a stream ends, since its sizes don't add up. The
/// damage may lie anywhere before, so none of the output can be trusted.
constexpr bool shows_only_at_end(Status status) noexcept {
  return status == Status::truncated_tag || status == Status::truncated_stream ||
         status == Status::trailing_input || status == Status::overshoot;
}

/// A short English phrase for the status. Never null; valid for the life of the program.
LIBPGLZ_API const char* describe(Status status) noexcept;

struct [[nodiscard]] Result {
  Status status = Status::ok;
  /// How many output bytes are valid. Each function says what that means after a failure.
  std::size_t size = 0;
  /// After a failure, where in the input its cause lies: the first byte of a bad tag, the first
  /// spare byte, or the end of an input that is too short.
  std::size_t position = 0;

  explicit operator bool() const noexcept { return status == Status::ok; }
  friend bool operator==(const Result&, const Result&) = default;
};

}  // namespace pglz

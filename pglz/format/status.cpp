#include "pglz/result.hpp"

namespace pglz {

const char* describe(Status status) noexcept {
  switch (status) {
    case Status::ok:
      return "success";
    case Status::truncated_tag:
      return "the stream ends inside a tag";
    case Status::zero_offset:
      return "a match has offset 0";
    case Status::offset_before_start:
      return "a match reaches back before the start of the value";
    case Status::truncated_stream:
      return "the stream ends before the raw size is reached";
    case Status::trailing_input:
      return "the stream goes on after the raw size is reached";
    case Status::overshoot:
      return "the last match runs past the raw size";
    case Status::output_too_small:
      return "the result doesn't fit the output buffer";
    case Status::gave_up:
      return "the strategy's rules refuse to compress this input";
    case Status::invalid_argument:
      return "invalid argument";
    case Status::out_of_memory:
      return "not enough memory";
    case Status::cancelled:
      return "cancelled";
    case Status::source_failed:
      return "the input could not be read";
    case Status::too_large:
      return "the value exceeds the size limit";
    case Status::unsupported:
      return "unsupported method, pointer tag or format version";
    case Status::damaged_index:
      return "the seek index is damaged";
    case Status::index_mismatch:
      return "the seek index belongs to another stream";
    case Status::truncated_value:
      return "the value is shorter than its header says";
    case Status::bad_header:
      return "the value's header is invalid";
    case Status::missing_chunk:
      return "a chunk is missing";
    case Status::repeated_chunk:
      return "a chunk is repeated";
    case Status::wrong_chunk_size:
      return "a chunk has the wrong size";
    case Status::damaged_lz4:
      return "the lz4 data is damaged";
    case Status::surplus_chunk:
      return "there is a chunk beyond the last";
    case Status::damaged_jsonb:
      return "the jsonb structure is damaged";
    case Status::zeroed_page:
      return "the page is all zeros";
    case Status::garbage_page:
      return "the page has no valid header";
    case Status::foreign_page:
      return "the page is not a table's";
    case Status::torn_page:
      return "the page's items contradict it";
    case Status::wrong_checksum:
      return "the page's checksum is wrong";
    case Status::damaged_tuple:
      return "a tuple's place or header is invalid";
    case Status::column_mismatch:
      return "a tuple doesn't fit the columns' types";
    case Status::damaged_zstd:
      return "the zstd data is damaged";
    case Status::missing_segment:
      return "a segment before this one is missing or cut short";
    case Status::no_commit_log:
      return "the folder has no file of a commit log";
  }
  return "unknown status";
}

}  // namespace pglz

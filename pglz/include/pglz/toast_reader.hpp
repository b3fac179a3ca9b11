// An open stored value, and every way to read it. See docs/toast.md.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/slice.hpp"
#include "pglz/source.hpp"
#include "pglz/toast.hpp"
#include "pglz/toast_salvage.hpp"

namespace pglz::toast {

/// Where a Reader gets its memory. Give both functions, or neither for malloc and free.
struct Allocator {
  /// Returns memory that is aligned to 8 bytes, or null. Must not throw.
  void* (*allocate)(void* context, std::size_t size) = nullptr;
  void (*release)(void* context, void* memory) = nullptr;
  void* context = nullptr;
};

class OpenValue;

/// Reads one value at a time: inline or external; pglz, lz4 or plain. It keeps its buffers from
/// one value to the next. One thread at a time may use it.
///
/// What it was opened on must stay alive and unchanged while it is read. A view that it returns is
/// valid until its next call. After a failed open, every read is Status::invalid_argument.
class LIBPGLZ_API Reader {
 public:
  /// Should memory be lacking, every open reports Status::out_of_memory.
  explicit Reader(const Allocator& allocator = {}) noexcept;
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  /// Lets the caller stop any read, of this value and later ones.
  void set_cancel(Cancel cancel) noexcept;
  /// A chunk that is delivered twice with the same bytes is harmless unless this is set. A server
  /// refuses it.
  void refuse_repeats(bool refuse) noexcept;

  // ---- Opening. It reads only the header, and `size` is the raw size. ----

  /// Opens a datum. The chunks of an external one come from `options.chunks`.
  Result open(const Source& datum, const Options& options = {}) noexcept;
  /// Opens an external datum whose chunks are joined in `stored`. Any other datum is opened as it
  /// is. Too few stored bytes are Status::missing_chunk, for the reads that need them.
  Result open(ConstBytes datum, const Source& stored, const Options& options = {}) noexcept;
  /// Opens the joined chunks of a compressed value whose pointer is lost, as inspect_stored() takes
  /// them. Nothing tells whether the last chunks are there, so no read relies on the stream's end.
  Result open_stored(const Source& stored, const Options& options = {}) noexcept;
  /// Opens the joined chunks of a value that is not compressed, and whose pointer is lost.
  Result open_plain(const Source& stored, const Options& options = {}) noexcept;
  /// The same two, for `stored_size` bytes of chunks that come from `options.chunks`.
  LIBPGLZ_INTERNAL Result open_stored(std::size_t stored_size, const Options& options) noexcept;
  LIBPGLZ_INTERNAL Result open_plain(std::size_t stored_size, const Options& options) noexcept;
  /// Opens a bare pglz stream, whose end no read relies on either. If its raw size is unknown,
  /// header() has it once stream() or validate() has reached the end. Until then, and above
  /// max_value_size, prefix(), detoast() and salvage() are Status::too_large.
  Result open_stream(const Source& stream, std::size_t raw_size = unknown_size) noexcept;

  /// The open value's stored bytes without any header: for pglz, the stream that a seek index is
  /// made from. It is valid until the next open.
  [[nodiscard]] LIBPGLZ_INTERNAL Source data() noexcept;
  /// Of the open value. After a failed open it has as much as inspect() fills in.
  [[nodiscard]] const Header& header() const noexcept;
  [[nodiscard]] ByteOrder byte_order() const noexcept;

  // ---- Reading part of the value. Damage elsewhere may go unnoticed. ----

  /// Reads up to `output.size()` bytes from `offset` on, with as little fetching and decoding as it
  /// can. A read that starts where the last one ended goes on from there, and one of the whole
  /// value is read_all(). `options.raw_size` is ignored. After a failure `size` is 0.
  Result read(std::size_t offset, MutableBytes output, const ReadOptions& options = {}) noexcept;

  /// Reads some bytes, and none only at the end, for a caller that offers the value as a file. It
  /// keeps `read_from_start`, which is 0 at first, for each file. Reads that go from the start to
  /// the end without a gap then refuse all that read_all() does.
  LIBPGLZ_INTERNAL Result read_as_file(std::size_t offset, MutableBytes output,
                                       std::size_t& read_from_start,
                                       const ReadOptions& options = {}) noexcept;

  /// Decodes at least the first `size` bytes, or all if there are fewer, and sets `bytes` to all
  /// that is decoded so far, also after a failure. It resumes where the last call stopped, and
  /// keeps what it decodes.
  Result prefix(std::size_t size, ConstBytes& bytes) noexcept;

  // ---- Reading all of it. These refuse whatever the server refuses. ----
  //
  // That includes a chunk beyond the last, if the fetch function delivers it with the last.

  /// Decodes the value to the start of `output`, or reports Status::output_too_small. After a
  /// failure `size` bytes had decoded: see shows_only_at_end().
  Result read_all(MutableBytes output) noexcept;

  /// Completes the prefix, and sets `datum` to the value as a plain datum with a 4-byte header,
  /// aligned to 8 bytes.
  Result detoast(ConstBytes& datum) noexcept;

  /// Sets `piece` to some of the bytes from `offset` on, at most `limit` (which must not be 0) of
  /// them. It decodes from the start, or goes on from the last call, in fixed memory unless lz4
  /// has a very long run. All that decodes is delivered before a failure is. At the end of the
  /// value `piece` is empty, and the result is that of read_all().
  Result stream(std::size_t offset, ConstBytes& piece, std::size_t limit = unknown_size) noexcept;

  /// Streams to the end, from wherever stream() has got to. The result is that of read_all(),
  /// except that a last match that runs past the raw size is Status::overshoot.
  Result validate() noexcept;

  // ---- Reading what is left of it ----

  /// Gives `value` as many bytes as the raw size, with zeros for those that are unknown, and the
  /// ranges that are in doubt. `unplaced` gets the stretches that have no known place, one after
  /// another. It succeeds however much is lost, and `size` is the number of known bytes. It takes
  /// under 400 KB of memory, and reads each chunk more than once.
  ///
  /// A chunk is lost if it can't be read. In joined chunks it must keep its place, and the Source
  /// must fail to read any range that touches it. Without a pointer, the value's end is taken as
  /// known only if its last chunk is shorter than the others.
  Result salvage(const SalvageSink& value, SalvageReport& report,
                 const SalvageSink& unplaced = {}) noexcept;

 private:
  OpenValue* value_ = nullptr;
};

}  // namespace pglz::toast

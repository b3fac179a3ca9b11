// Gets rows and values back from a table's files and from loose chunks. See docs/toast.md.
//
// The command, the extension and the Python package all stand on these rules, so they agree. All
// bytes are untrusted. One thread at a time may use an object, except where it says otherwise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "pglz/heap.hpp"
#include "pglz/toast_reader.hpp"

namespace pglz::recover {

// ---- States ----

/// Such as "live" or "probably_deleted". Never null.
LIBPGLZ_API const char* state_name(heap::State state) noexcept;

/// False only if it is certain that no query would see the tuple.
LIBPGLZ_API bool may_be_live(heap::State state) noexcept;

/// Of the rows that point to one value, the liveliest speaks for it: an update that leaves the
/// value alone copies the pointer. A deleted row, being the last version, beats a replaced one.
LIBPGLZ_INTERNAL bool is_livelier(heap::State state, heap::State other) noexcept;

/// Finds the state of a value from those of its chunks and of the rows that point to it.
class ValueState {
 public:
  LIBPGLZ_INTERNAL void add_chunk(heap::State state) noexcept;
  /// Returns whether this row is the liveliest so far.
  LIBPGLZ_INTERNAL bool add_row(heap::State state) noexcept;
  [[nodiscard]] LIBPGLZ_INTERNAL heap::State get() const noexcept;

 private:
  std::optional<heap::State> chunks_;
  std::optional<heap::State> row_;
};

// ---- A table's files ----

struct RelationOptions {
  /// A copy of the cluster's pg_xact, taken after that of the files, or null.
  const char* xact_folder = nullptr;
  /// For a cluster whose checksums were turned off, and whose pages keep stale ones.
  bool ignore_checksums = false;
  Cancel cancel{};
};

/// A tuple and its ctid. Its bytes are valid until the next call of the function that gave it.
struct Found {
  std::uint32_t block = 0;
  std::size_t item = 0;
  heap::Tuple tuple{};
  /// Of the tuple's first byte, for Relation::read_at().
  std::uint64_t location = 0;
};

class OpenRelation;

/// A table's file and the segments that follow it: NAME.1, NAME.2 and so on. It takes about 1 MB,
/// and keeps no file open between calls. After Status::source_failed, errno has the reason.
class LIBPGLZ_API Relation {
 public:
  explicit Relation(const toast::Allocator& allocator = {}) noexcept : allocator_(allocator) {}
  Relation(const Relation&) = delete;
  Relation& operator=(const Relation&) = delete;
  ~Relation();

  /// Finds the segments and their format. An empty table is no failure. If no page is a table's,
  /// the status is that of heap::detect_format(), and a scan names each page's fault. A folder
  /// without a file of the commit log is Status::no_commit_log. Every other function may be called
  /// only after this one, and not after Status::out_of_memory.
  Result open(const char* path, const RelationOptions& options = {}) noexcept;

  /// The file or folder that the last Status::source_failed or Status::missing_segment is about.
  [[nodiscard]] const char* subject() const noexcept;
  [[nodiscard]] const heap::Format& format() const noexcept;
  /// A few rows may fit either alignment, but one full chunk tells. So give a table the format of
  /// its TOAST table.
  LIBPGLZ_INTERNAL void take_alignment(const heap::Format& other) noexcept;
  /// In bytes, of all the segments.
  [[nodiscard]] LIBPGLZ_INTERNAL std::uint64_t size() const noexcept;
  /// Whether a page that was read had a timeline's id in the checksum's place, as pages have that
  /// were written before PostgreSQL 9.3. Such a page counts as having no checksum.
  [[nodiscard]] LIBPGLZ_INTERNAL bool met_timeline_ids() const noexcept;
  /// How many items the scan has passed whose tuple the server has cleaned away.
  [[nodiscard]] LIBPGLZ_INTERNAL std::uint64_t emptied_items() const noexcept;
  /// Whether a segment was written to since open().
  [[nodiscard]] LIBPGLZ_INTERNAL bool has_changed() const noexcept;
  /// Whether `path` is a name of one of the segments. Any number of threads may call it.
  [[nodiscard]] LIBPGLZ_INTERNAL bool has_file(const char* path) const noexcept;

  /// Gives the next tuple of a sound page, with `size` 0 at the end. The scan goes on after these
  /// faults, of which `found.block` is the place: those of heap::check_page(), wrong_checksum, and
  /// missing_segment, which means that pages before this block are lost.
  Result next(Found& found) noexcept;

  /// Gives one tuple, with `size` 0 if the item holds none, and doesn't disturb the scan. A block
  /// or item that isn't there is Status::invalid_argument.
  Result read(std::uint32_t block, std::size_t item, Found& found) noexcept;

  /// Copies bytes without any check. Any number of threads may call it.
  LIBPGLZ_INTERNAL Result read_at(std::uint64_t location, MutableBytes output) const noexcept;

 private:
  toast::Allocator allocator_;
  OpenRelation* open_ = nullptr;
};

// ---- A value's chunks ----

/// What chunks without a pointer are taken for.
enum class Guess : int {
  plain = 0,
  compressed = 1,  ///< Their start decodes. Only a read of the whole value proves it.
  doubtful = 2,    ///< They have a compressed value's header, but fail to decode at once.
  unknown = 3,     ///< The first chunk is lost. They are opened as plain.
};

struct Judgement {
  Guess guess = Guess::unknown;
  /// A failure if the chunks can't be taken for a whole value. Nothing in a plain value shows where
  /// it ends, so one whose last chunk is full has Status::missing_chunk for the next.
  Result whole{};
};

/// The chunks of one value, in any order, with any holes and repeats.
///
/// A chunk is *sound* if it has the size that its number calls for, and all its copies are equal.
/// Any other is lost. A Reader that was opened on the set reads from it, so it must stay in place.
class LIBPGLZ_API ChunkSet {
 public:
  /// Returns the `size` bytes at `place`, which stay valid until its next call, or null. Must not
  /// throw.
  using Load = const void* (*)(void* context, std::uint64_t place, std::size_t size);

  explicit ChunkSet(const toast::Allocator& allocator = {}) noexcept;
  ChunkSet(const ChunkSet&) = delete;
  ChunkSet& operator=(const ChunkSet&) = delete;
  ~ChunkSet();

  /// Empties it for another value. With `load`, use add_at(), and without it add().
  void reset(std::size_t chunk_size = toast::default_chunk_size, Load load = nullptr,
             void* context = nullptr) noexcept;
  /// Doesn't copy the bytes. Each chunk takes 16 bytes of memory.
  Result add(std::size_t number, ConstBytes bytes) noexcept;
  LIBPGLZ_INTERNAL Result add_at(std::size_t number, std::size_t size,
                                 std::uint64_t place) noexcept;

  /// Takes the first chunk's size for the chunk size, if just that makes them add up.
  LIBPGLZ_INTERNAL void infer_chunk_size(std::size_t stored_size) noexcept;
  [[nodiscard]] std::size_t chunk_size() const noexcept { return chunk_size_; }
  /// For Options::chunks, with which every read of a Reader or of toast.hpp uses the set.
  [[nodiscard]] toast::Chunks chunks() noexcept;

  /// Where the chunks end, for a value without a pointer. A chunk whose number is many times their
  /// count is taken for a damaged number, and so lies beyond the end.
  [[nodiscard]] LIBPGLZ_INTERNAL std::size_t stored_size() noexcept;

  /// Finds the first chunk from `first` on that isn't sound, without decoding. The status is
  /// missing_chunk, repeated_chunk, wrong_chunk_size, or surplus_chunk for one beyond the end.
  /// `position` is its number, and `size` its size.
  Result check(std::size_t stored_size, std::size_t first = 0) noexcept;
  /// Whether any chunk is there twice, which a server refuses even if the copies are equal.
  [[nodiscard]] LIBPGLZ_INTERNAL bool has_repeats() noexcept;
  /// The bytes of the first copy of a chunk, sound or not. Empty if it has none.
  [[nodiscard]] LIBPGLZ_INTERNAL ConstBytes bytes_of(std::size_t number) noexcept;

  /// Judges whether chunks whose pointer is lost are compressed, and opens them accordingly. Unless
  /// `byte_order_is_known`, the other order counts if the whole value decodes in it.
  Result open_without_pointer(toast::Reader& reader, toast::Options options, Judgement& judgement,
                              bool byte_order_is_known = true) noexcept;

 private:
  struct Entry;

  LIBPGLZ_INTERNAL Entry* first_from(std::size_t number);
  [[nodiscard]] LIBPGLZ_INTERNAL const void* load(const Entry& entry) const;
  LIBPGLZ_INTERNAL bool deliver(std::size_t first, std::size_t count, toast::ChunkSink& sink);

  toast::Allocator allocator_;
  std::size_t chunk_size_ = toast::default_chunk_size;
  Load load_ = nullptr;
  void* context_ = nullptr;
  Entry* entries_ = nullptr;
  std::size_t count_ = 0;
  std::size_t capacity_ = 0;
  bool is_sorted_ = true;
};

/// Reader::salvage() for a value that was opened without its pointer. With Guess::unknown the bytes
/// may be a stream and not the value, so a last range marks all of them as suspect.
LIBPGLZ_API Result salvage(toast::Reader& reader, Guess guess, const toast::SalvageSink& value,
                           toast::SalvageReport& report,
                           const toast::SalvageSink& unplaced = {}) noexcept;

// ---- What bytes look like ----

/// toast::inspect_stored() for the first chunks of a value, however many more it had.
LIBPGLZ_INTERNAL Result inspect_first_chunks(ConstBytes start, toast::ByteOrder order,
                                             toast::Header& header) noexcept;

/// Bytes that are no pglz stream soon have a match that reaches back before the start.
LIBPGLZ_INTERNAL bool starts_like_stream(ConstBytes start) noexcept;

/// Whether these are the first chunks of a pglz value.
LIBPGLZ_INTERNAL bool starts_like_chunks(ConstBytes start, toast::ByteOrder order) noexcept;

/// The tool, such as "gzip", whose files start so, or null.
LIBPGLZ_INTERNAL const char* archive_tool(ConstBytes start) noexcept;

}  // namespace pglz::recover

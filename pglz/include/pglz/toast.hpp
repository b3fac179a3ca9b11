// Values as PostgreSQL stores them: datums, TOAST chunks and WAL page images. See docs/toast.md.
//
// A datum is a varlena with its header; the value is what it stands for, without any header. All
// input is untrusted. The position of a failure counts from the start of the datum; of an external
// value's stored bytes, if it lies there; and is the chunk's number for the chunk statuses.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "pglz/encode.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/slice.hpp"

namespace pglz::toast {

inline constexpr std::size_t plain_header_size = 4;
inline constexpr std::size_t compressed_header_size = 8;
/// This many bytes from the start of a datum always suffice for inspect().
inline constexpr std::size_t max_header_size = 22;
/// A datum is at most 2^30 - 1 bytes.
inline constexpr std::size_t max_value_size = (std::size_t{1} << 30) - 1 - plain_header_size;
/// Of a 64-bit server with 8 KB pages.
inline constexpr std::size_t default_chunk_size = 1996;
inline constexpr std::size_t default_threshold = 2032;

/// Of the server that wrote the value, or will read it.
enum class ByteOrder : int { little = 0, big = 1 };

inline constexpr ByteOrder native_byte_order =
    std::endian::native == std::endian::big ? ByteOrder::big : ByteOrder::little;

enum class Form : int {
  short_plain = 0,  ///< A 1-byte header, then the value.
  plain = 1,        ///< A 4-byte header, then the value.
  compressed = 2,   ///< An 8-byte header, then a stream.
  external = 3,     ///< A pointer to chunks, which may or may not be compressed.
};

/// Only a WAL page image can have zstd.
enum class Method : int { none = 0, pglz = 1, lz4 = 2, zstd = 3 };

struct Header {
  Form form = Form::plain;
  Method method = Method::none;
  /// Where the stream or the plain value starts. A pointer is all header.
  std::size_t header_size = 0;
  /// The whole datum, header included.
  std::size_t datum_size = 0;
  /// The bytes after the header or, for a pointer, in all the chunks.
  std::size_t stored_size = 0;
  /// The size of the value.
  std::size_t raw_size = 0;
  /// For a pointer: the chunk_id of its chunks, and the OID of their TOAST table.
  std::uint64_t value_id = 0;
  std::uint32_t table_id = 0;

  friend bool operator==(const Header&, const Header&) = default;
};

/// Takes the chunks that a fetch function finds.
class LIBPGLZ_API ChunkSink {
 public:
  /// Copies what it needs of the chunk with this chunk_seq. Of one that was not asked for, it only
  /// notes whether it lies beyond the value's last, which fails a read of the whole. Returns false
  /// once the read has failed, so that the rest needn't be fetched.
  bool deliver(std::size_t number, ConstBytes chunk) noexcept;

 protected:
  ChunkSink() = default;
  ~ChunkSink() = default;
};

/// Where the chunks of external values come from.
struct Chunks {
  /// Delivers chunks [first, first + count) of the value to `sink`, in any order. It needn't check
  /// them. Returns false only if it could not look, which gives Status::source_failed. Must not
  /// throw.
  bool (*fetch)(void* context, const Header& pointer, std::size_t first, std::size_t count,
                ChunkSink& sink) = nullptr;
  void* context = nullptr;
  /// The size of every chunk but a value's last.
  std::size_t chunk_size = default_chunk_size;
};

struct Options {
  ByteOrder byte_order = ByteOrder::little;
  /// A value larger than this is Status::too_large, before anything is fetched or allocated.
  std::size_t max_size = max_value_size;
  /// Without a fetch function, reading an external value is Status::invalid_argument.
  Chunks chunks{};
};

// ---- Reading ----

/// Whether this build decodes the method. Reading one that it doesn't is Status::unsupported.
LIBPGLZ_API bool supports(Method method) noexcept;

/// Reads the header at the start of `datum`; the rest needn't be there. `size` is the raw size. A
/// raw size beyond what the method can get from the stored size is Status::bad_header. `header` is
/// filled in on success and with Status::too_large.
LIBPGLZ_API Result inspect(ConstBytes datum, Header& header, const Options& options = {}) noexcept;

/// Whether a datum that inspect() calls Status::unsupported is no damage, but a pointer with an
/// 8-byte value id, as PostgreSQL writes after version 19.
LIBPGLZ_INTERNAL bool is_newer_pointer(ConstBytes datum,
                                       ByteOrder order = ByteOrder::little) noexcept;

/// Decodes the value to the start of `output`, or reports Status::output_too_small. Bytes after the
/// datum are ignored. After a failure the first `size` bytes of `output` are the valid prefix. A
/// compressed external value is fetched into allocated memory.
LIBPGLZ_API Result decompress(ConstBytes datum, MutableBytes output,
                              const Options& options = {}) noexcept;

/// Reads up to `output.size()` bytes of the value, starting at `offset`, and fetches only the
/// chunks that takes. `read.raw_size` is ignored. After a failure `size` is 0.
LIBPGLZ_API Result decompress_slice(ConstBytes datum, std::size_t offset, MutableBytes output,
                                    const Options& options = {},
                                    const ReadOptions& read = {}) noexcept;

/// The same for the last `output.size()` bytes, or all if there are fewer.
LIBPGLZ_API Result decompress_suffix(ConstBytes datum, MutableBytes output,
                                     const Options& options = {},
                                     const ReadOptions& read = {}) noexcept;

// ---- Reading chunks without their pointer ----

/// Takes `stored`, the start of `stored_size` bytes of joined chunks, for a compressed value: a
/// 4-byte header, then a stream. Only the pointer knows whether it is one, so this succeeds if the
/// header is plausible: it names pglz or lz4, and a raw size above the stored size but at most 88
/// or 255 times that. Otherwise as inspect(), with Form::compressed and a header size of 4.
LIBPGLZ_API Result inspect_stored(ConstBytes stored, std::size_t stored_size, Header& header,
                                  const Options& options = {}) noexcept;

/// decompress() for all the joined chunks of a compressed value.
LIBPGLZ_API Result decompress_stored(ConstBytes stored, MutableBytes output,
                                     const Options& options = {}) noexcept;

// ---- Writing ----

/// The longest stream that PostgreSQL would keep for a value of this size; 0 if there is none.
LIBPGLZ_API std::size_t max_stream_size(std::size_t raw_size) noexcept;

// A raw size above max_value_size is Status::too_large. A failure writes nothing of use.

/// Writes the 4-byte header of a plain datum.
LIBPGLZ_API Result write_plain_header(std::size_t raw_size, MutableBytes output,
                                      ByteOrder byte_order = ByteOrder::little) noexcept;

/// Writes the 8-byte header of a pglz datum. A stream longer than max_stream_size() is
/// Status::invalid_argument: a server that moved it to chunks could take it for a plain value.
LIBPGLZ_API Result write_compressed_header(std::size_t raw_size, std::size_t stream_size,
                                           MutableBytes output,
                                           ByteOrder byte_order = ByteOrder::little) noexcept;

struct StoreOptions {
  CompressOptions compression{.level = Level::postgres, .strategy = default_strategy};
  ByteOrder byte_order = ByteOrder::little;
  /// The largest row that is left alone, its 24-byte header included.
  std::size_t threshold = default_threshold;
  /// For the pointer, should there be one. A value id beyond 32 bits is Status::invalid_argument.
  std::uint64_t value_id = 0;
  std::uint32_t table_id = 0;
};

/// A capacity that suffices for store() with any options.
LIBPGLZ_API std::size_t store_bound(std::size_t raw_size) noexcept;

/// Writes the datum that PostgreSQL would keep for `value` in a one-column table with EXTENDED
/// storage, and describes it in `header`. A pointer is followed by its stored bytes: cut them into
/// chunks of any size. `size` counts both.
LIBPGLZ_API Result store(ConstBytes value, MutableBytes output, Header& header,
                         const StoreOptions& options = {}) noexcept;

// ---- WAL page images ----

/// The fields of a WAL record's image header.
struct PageImage {
  /// The server's major version, such as 14, or its server_version_num, such as 140011. The meaning
  /// of `flags` changed with 15. Required.
  int server_version = 0;
  std::uint8_t flags = 0;  ///< bimg_info
  std::size_t hole_offset = 0;
  /// Only a compressed image with a hole records this. Otherwise it may be left 0.
  std::size_t hole_length = 0;
};

/// What a WAL record says of a block's image.
struct ImageHeader {
  PageImage fields{};
  /// Of the image in the record.
  std::size_t image_size = 0;
  Method method = Method::none;
  /// Whether recovery restores the page from it. If not, it is there only to be compared.
  bool apply = false;
};

/// Reads the image header at the start of `bytes`. In a record it follows the 4-byte header of each
/// block that has an image. `size` is its own size, 5 or 7. A method that this build lacks is no
/// failure here.
LIBPGLZ_API Result read_image_header(ConstBytes bytes, int server_version, ImageHeader& header,
                                     ByteOrder byte_order = ByteOrder::little) noexcept;

/// Restores the page, whose size is `page.size()`, with its hole zeroed. After a failure `size` is
/// 0. Only libzstd allocates.
LIBPGLZ_API Result restore_page(ConstBytes image, const PageImage& header,
                                MutableBytes page) noexcept;

}  // namespace pglz::toast

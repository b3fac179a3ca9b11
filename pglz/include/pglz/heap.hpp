// Reads the pages of a table's file, with no server and no catalog. See docs/toast.md.
//
// A table's file is a row of equal pages. A page holds numbered items, most of which are tuples; a
// tuple is one version of a row. All bytes are untrusted. Nothing here allocates, and every view
// points into the caller's page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/toast.hpp"

namespace pglz::heap {

// ---- Files ----

/// A page's size is a power of two between these.
inline constexpr std::size_t min_page_size = 1024;
inline constexpr std::size_t max_page_size = 32768;

/// How the server that wrote a file was built.
struct Format {
  std::size_t page_size = 8192;
  toast::ByteOrder byte_order = toast::ByteOrder::little;
  /// Of tuples and of 8-byte numbers: 8, or 4 on some 32-bit machines.
  std::size_t alignment = 8;

  friend bool operator==(const Format&, const Format&) = default;
};

/// Finds the format that most pages in `sample` have. The sample starts at a multiple of
/// max_page_size in the file, and a megabyte is plenty. `size` counts those pages. If there are
/// none, the status is zeroed_page, foreign_page or garbage_page: try a later part of the file.
LIBPGLZ_API Result detect_format(ConstBytes sample, Format& format) noexcept;

/// The size of every chunk but a value's last, for toast::Chunks. 0 if no server has this format.
LIBPGLZ_API std::size_t chunk_size(const Format& format) noexcept;

// ---- Pages ----

/// Checks a page's header and those of all its tuples, but not its checksum. `size` is the number
/// of its items, also for a torn page. `position` counts from the page's start.
///
/// | Status          | The page                                                               |
/// | zeroed_page     | Is all zeros: wiped, or added to the file and not yet used.            |
/// | garbage_page    | Has no valid header.                                                   |
/// | foreign_page    | Belongs to an index or a sequence.                                     |
/// | torn_page       | Has items that contradict it. Those that look sound may be wrong too.  |
/// | truncated_value | Is shorter than `format.page_size`.                                    |
LIBPGLZ_API Result check_page(ConstBytes page, const Format& format) noexcept;

/// Status::wrong_checksum if the page has a checksum that doesn't fit its bytes and its number,
/// which counts from 0 through all the table's files. `size` is the page's size if its checksum is
/// right, and 0 if it has none.
LIBPGLZ_API Result check_checksum(ConstBytes page, std::uint32_t page_number,
                                  const Format& format) noexcept;

// ---- Tuples ----

/// What the page says of a tuple. Whether a transaction committed is in the commit log, and reaches
/// the page only later: in a TOAST table, seldom before a VACUUM.
enum class State : int {
  live = 0,
  deleted = 1,           ///< Or replaced by an update.
  aborted = 2,           ///< Its insertion was rolled back.
  probably_live = 3,     ///< Live, unless its insertion was rolled back or never finished.
  probably_deleted = 4,  ///< Deleted, unless its deletion was rolled back or never finished.

  // Only recover::Relation gives these, and its `deleted` is then the last version of a row.
  replaced = 5,           ///< An update made a newer version, here or in another partition.
  probably_replaced = 6,  ///< Replaced, unless the update was rolled back or never finished.
  probably_aborted = 7,   ///< The commit log has no end for its insertion.
};

struct Tuple {
  /// All of it, with its header. Empty for an item that holds no tuple.
  ConstBytes bytes{};
  State state = State::live;
  /// The transactions that inserted it and, unless this is 0, deleted or locked it.
  std::uint32_t xmin = 0;
  std::uint32_t xmax = 0;
  /// How many columns the table had when it was written, dropped ones included.
  std::size_t column_count = 0;
};

/// Reads an item. Items count from 1, as in a ctid. A bad one is Status::damaged_tuple.
LIBPGLZ_API Result read_tuple(ConstBytes page, std::size_t item, const Format& format,
                              Tuple& tuple) noexcept;

/// A row of a TOAST table.
struct Chunk {
  std::uint64_t value_id = 0;  ///< chunk_id
  std::size_t number = 0;      ///< chunk_seq
  ConstBytes data{};           ///< From 1 to chunk_size() bytes.
};

/// Status::column_mismatch if the tuple is not one that a TOAST table could hold.
LIBPGLZ_API Result read_chunk(const Tuple& tuple, const Format& format, Chunk& chunk) noexcept;

// ---- Columns ----

/// What a column's bytes mean, as far as the library knows.
enum class Kind : int {
  other = 0,
  boolean = 1,
  integer = 2,
  object_id = 3,
  numeric = 4,
  text = 5,  ///< Also varchar, char(n), json and xml.
  name = 6,
  uuid = 7,
  date = 8,
  timestamp = 9,
  timestamptz = 10,
  jsonb = 11,
  access_list = 12,  ///< aclitem[], which is aligned to 4 bytes or, from PostgreSQL 16 on, to 8.
};

struct Type {
  /// In bytes, or 0 if each field is a datum that tells its own size.
  std::size_t size = 0;
  /// 1, 2, 4 or 8.
  std::size_t alignment = 4;
  Kind kind = Kind::other;

  friend bool operator==(const Type&, const Type&) = default;
};

/// A table has no more, dropped ones included.
inline constexpr std::size_t max_columns = 1600;

/// Reads a list such as "bigint, numeric(10,2), text[]" into `types`; `size` is their number. It
/// knows the built-in types by their SQL and catalog names. Give any other, and a dropped column,
/// as pg_attribute's attlen:attalign, such as "4:i" or "-1:d". An unknown name is
/// Status::unsupported, and `position` is its place in the list.
LIBPGLZ_API Result parse_types(std::string_view list, std::span<Type> types) noexcept;

enum class Presence : int {
  present = 0,
  null = 1,
  missing = 2,  ///< The column was added later. Its value, null or a default, is in the catalog.
};

struct Field {
  Presence presence = Presence::missing;
  /// For a type without a fixed size, the whole datum, as toast::Reader opens it.
  ConstBytes bytes{};
};

/// Sets one of `fields` for each of `types`, which are those of the table's first columns or of
/// all. Status::column_mismatch means that the types are wrong or the tuple is damaged; `size` is
/// then the column at which that showed, from 0, and `position` counts from the tuple's start.
/// Wrong types can go unnoticed, above all if they are fewer than the tuple's columns.
LIBPGLZ_API Result read_fields(const Tuple& tuple, std::span<const Type> types,
                               const Format& format, std::span<Field> fields) noexcept;

/// Writes a present field as the server prints it, with ISO dates in UTC, and text in the
/// database's encoding. Kind::other and Kind::jsonb give "\x" and the stored bytes in hex. With
/// Status::output_too_small, `output` holds the start and `size` is the room that all of it needs.
/// A compressed or external datum is Status::unsupported.
LIBPGLZ_API Result print_field(const Field& field, const Type& type, const Format& format,
                               MutableBytes output) noexcept;

}  // namespace pglz::heap

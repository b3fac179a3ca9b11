// The subcommands, and what the command line tells them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pglz/encode.hpp"
#include "pglz/heap.hpp"
#include "pglz/index.hpp"
#include "pglz/toast.hpp"

namespace pglz::cli {

/// What surrounds the stream.
enum class Framing { datum, chunks, raw };

enum class InputFormat { detect, binary, hex };
enum class CopyFormat { detect, text, csv, binary, pages };
enum class ByteaFormat { detect, hex, escape };

struct Options {
  std::string input = "-";
  std::string output = "-";
  bool force = false;
  bool quiet = false;
  bool progress = false;

  Framing framing = Framing::datum;
  InputFormat input_format = InputFormat::detect;
  std::optional<toast::ByteOrder> byte_order;
  std::size_t raw_size = unknown_size;

  Level level = Level::balanced;
  bool salvage = false;
  bool json = false;
  bool jsonb = false;

  Place offset;
  std::size_t length = unknown_size;
  std::string index;
  std::size_t spacing = default_index_spacing;

  CopyFormat copy_format = CopyFormat::detect;
  ByteaFormat bytea_format = ByteaFormat::detect;
  unsigned threads = 0;  ///< 0 for one per core.
  bool deleted = false;
  bool ignore_checksums = false;
  std::string table;
  std::string xact;
  std::vector<heap::Type> column_types;
  std::vector<std::size_t> key_columns{1};
};

constexpr const char* method_name(toast::Method method) {
  if (method == toast::Method::none) return "none";
  return method == toast::Method::pglz ? "pglz" : "lz4";
}

constexpr const char* byte_order_name(toast::ByteOrder order) {
  return order == toast::ByteOrder::big ? "big" : "little";
}

inline constexpr const char* built_without_lz4 =
    "the value is compressed with lz4, and this pglz was built without it";

inline constexpr const char* newer_pointer =
    "the pointer has an 8-byte value id, as PostgreSQL writes after version 19, and this pglz "
    "can't follow it";

// Each throws a Failure, or returns false if it has reported a failure itself.
bool run_compress(const Options& options);
bool run_decompress(const Options& options);
bool run_slice(const Options& options);
bool run_inspect(const Options& options);
bool run_verify(const Options& options);
bool run_index(const Options& options);
bool run_export(const Options& options);

}  // namespace pglz::cli

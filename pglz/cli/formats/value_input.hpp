// The input of every command that reads one stored value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/recognise.hpp"
#include "io/progress.hpp"
#include "io/spool.hpp"

namespace pglz::cli {

/// A header and what follows it, however they are spelt. Faults are thrown as BadValue.
class ValueInput {
 public:
  /// Whether one pass from front to back will do. If not, what can't be sought is put aside first.
  enum class Access { forward, random };

  /// Recognises the input and reads its header.
  ValueInput(const File& file, const Options& options, Progress& progress, Access access);

  [[nodiscard]] const toast::Header& header() const { return reading_.header; }
  [[nodiscard]] toast::ByteOrder byte_order() const { return reading_.byte_order; }
  [[nodiscard]] bool is_hex() const { return is_hex_; }
  [[nodiscard]] bool has_random_access() const { return static_cast<bool>(read_at_); }
  /// With the header. Known with random access, and after finish().
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// Returns how much of `buffer` there are bytes for. Without random access, ranges must ascend.
  std::size_t read(std::uint64_t offset, MutableBytes buffer);

  /// Throws if it is known already that the input doesn't end just where the value does.
  void check_end() const;
  /// Passes over the rest, and does the same.
  void finish();

  /// Whether all of it is one datum, whatever the options say.
  [[nodiscard]] bool is_datum() const;

 private:
  void unwrap_copy_field(const File& file);
  void put_aside();
  [[nodiscard]] std::string advice() const;

  const Options& options_;
  ByteStream file_bytes_;
  std::optional<ByteStream> unwrapped_;
  ByteStream* bytes_ = &file_bytes_;
  bool is_hex_ = false;
  std::optional<Spool> spool_;
  ReadAt read_at_;

  std::optional<std::uint64_t> size_;
  /// Where the value starts in the file. Not 0 only in COPY's binary format.
  std::uint64_t origin_ = 0;
  std::string start_;
  Reading reading_;
};

}  // namespace pglz::cli

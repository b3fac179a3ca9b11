// The input of every command that reads one compressed value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands.hpp"
#include "failure.hpp"
#include "input/hex_reader.hpp"
#include "input/recognise.hpp"
#include "input/text.hpp"
#include "io/reader.hpp"

namespace pglz::cli {

/// A header and its payload: the stream or the plain bytes. Faults are thrown as BadValue.
class StoredValue {
 public:
  /// Recognises the input and reads its header.
  StoredValue(const File& file, const Options& options, Progress& progress);

  [[nodiscard]] const toast::Header& header() const { return readings_.best.header; }
  [[nodiscard]] toast::ByteOrder byte_order() const { return readings_.best.byte_order; }
  [[nodiscard]] Framing framing() const { return framing_; }
  [[nodiscard]] bool is_hex() const { return hex_.has_value(); }

  /// Throws if this is a pointer, or has a method that this build lacks.
  void require_readable() const;
  /// Throws if the input's size is known already, and is not the datum's.
  void check_size() const;

  /// The next bytes of the payload; none at its end, or the input's.
  std::string_view peek();
  void skip(std::size_t count);
  /// Passes over the rest, and throws unless the input ends just where the value does.
  void finish();

  /// The header's bytes and the whole payload. finish() is still to be called.
  Buffer load();

  /// Whether read_at() works.
  [[nodiscard]] bool is_seekable() const { return file_.size() && !hex_; }
  /// Known after finish(), and from the start if it is seekable.
  [[nodiscard]] std::uint64_t payload_size() const;
  void read_at(std::uint64_t payload_offset, MutableBytes buffer) const;

  /// The exception for a failure whose position counts from the start of the payload.
  [[nodiscard]] BadValue damage(const Result& result) const;

 private:
  void unwrap_copy_field();
  [[nodiscard]] BadValue with_advice(std::string message, std::uint64_t position) const;

  const File& file_;
  const Framing framing_;
  FileReader file_reader_;
  std::optional<TextInput> text_;
  std::optional<HexReader> hex_;
  Reader* bytes_ = &file_reader_;

  /// Where the value starts in the file. Not 0 only in COPY's binary format.
  std::uint64_t origin_ = 0;
  /// Of the input, from origin_ on and after any hex is decoded.
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  /// Where the payload ends at the latest.
  std::uint64_t limit_ = UINT64_MAX;

  Readings readings_;
  /// The first bytes, kept for load() and for advice.
  std::string start_;
};

}  // namespace pglz::cli

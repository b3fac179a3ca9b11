// The one value that a command reads, and the ways to get at its contents.
#pragma once

#include <functional>

#include "formats/value_input.hpp"
#include "io/lent_source.hpp"
#include "pglz/toast_reader.hpp"

namespace pglz::cli {

/// The stream is at fault.
struct Damage : BadValue {
  Damage(const std::string& message, std::optional<std::uint64_t> at,
         std::optional<std::size_t> valid)
      : BadValue(message, at), valid_size(valid) {}

  /// What decodes before it. None if its place is unknown.
  std::optional<std::size_t> valid_size;
};

/// A toast::Reader whose failures are exceptions, worded for the command.
class OpenValue {
 public:
  /// Returns false to stop.
  using Take = std::function<bool(std::string_view)>;

  /// Throws for a pointer, and for a method that this build lacks.
  OpenValue(ValueInput& input, const Options& options);

  /// Passes on the value from `offset` on, in pieces, and checks it if they reach its end. All that
  /// decodes is passed on before a failure is thrown. Returns how far it got.
  std::size_t stream(std::size_t offset, const Take& take);
  /// Checks all of it, and returns the raw size. Unlike a server, it fails a match that overshoots.
  std::size_t validate();

  // ---- These need random access. ----

  /// Returns less than `output.size()` only at the value's end.
  std::size_t read(std::size_t offset, MutableBytes output);
  /// Throws unless the value has a pglz stream.
  [[nodiscard]] Source pglz_stream();
  /// Loads a seek index for read(). With `verify`, it is checked against every byte of the stream.
  const SeekIndex& use_index(const File& file, bool verify);

  /// Returns `size`, or throws the failure. Positions count from `origin` in the input.
  std::size_t check(const Result& result, std::size_t origin = 0);

 private:
  ValueInput& input_;
  const Options& options_;
  const toast::Header& header_;
  /// Where in the input the bytes start that the reader is given.
  std::size_t origin_ = 0;
  LentSource bytes_;
  toast::Reader reader_;
  Buffer saved_index_;
  SeekIndex index_;
};

}  // namespace pglz::cli

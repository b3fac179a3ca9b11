// The ways to get at a stored value's contents, which several commands share.
#pragma once

#include <exception>
#include <functional>
#include <string_view>

#include "input/stored_value.hpp"
#include "pglz/index.hpp"
#include "pglz/source.hpp"

namespace pglz::cli {

/// Passes on the value in pieces, until `take` returns false. Having passed on the valid prefix, it
/// throws BadValue for any damage. Only lz4 needs memory for the whole value.
void decode_value(StoredValue& value, const std::function<bool(std::string_view)>& take);

/// Any range of the payload: from the file as it is needed, or else from a copy in memory.
class PayloadSource {
 public:
  explicit PayloadSource(StoredValue& value);

  [[nodiscard]] Source source();
  void read(std::size_t offset, MutableBytes buffer) const;
  /// Throws if this result, of a call that used source(), is a failure.
  void check(const Result& result) const;

 private:
  StoredValue& value_;
  Buffer loaded_;
  std::exception_ptr read_failure_;
};

/// A saved seek index that is known to fit the stream, as far as a cheap check can tell.
class IndexFile {
 public:
  IndexFile(const File& file, const Source& stream);

  [[nodiscard]] const SeekIndex& index() const { return index_; }
  /// The full check.
  void verify(const Source& stream) const;

 private:
  void check(const Result& result) const;

  std::string name_;
  Buffer saved_;
  SeekIndex index_;
};

/// Throws unless the value has a pglz stream.
void require_indexable(const StoredValue& value);

}  // namespace pglz::cli

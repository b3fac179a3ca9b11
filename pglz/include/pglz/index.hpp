// Seek indexes, for values that are sliced again and again. docs/slices.md has the format.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/source.hpp"

namespace pglz {

/// Output bytes between checkpoints, unless the caller chooses. The index is then 3.2% of them.
inline constexpr std::size_t default_index_spacing = std::size_t{128} * 1024;
inline constexpr std::size_t min_index_spacing = 1024;

/// A buffer size that always suffices for build_index(). validate() finds an unknown raw size.
LIBPGLZ_API std::size_t index_bound(std::size_t raw_size,
                                    std::size_t spacing = default_index_spacing) noexcept;

/// Decodes `stream` once and writes its index to `output`. The first `size` bytes of `output` are
/// the index in its saved form, the same on every machine. A damaged stream gets no index, but the
/// failure that validate() gives. A spacing below the minimum is Status::invalid_argument.
LIBPGLZ_API Result build_index(const Source& stream, MutableBytes output,
                               std::size_t spacing = default_index_spacing,
                               Cancel cancel = {}) noexcept;

namespace capi {
struct IndexAccess;
}

/// A checked view of a saved index. Pass it in ReadOptions; any number of threads may share it.
class LIBPGLZ_API SeekIndex {
 public:
  /// Checks all of `saved`, and that `stream` has the size, start and end of the indexed stream.
  /// `saved` must stay alive and unchanged while the view is used. A failure leaves the view empty,
  /// and to use an empty view is Status::invalid_argument. With Status::damaged_index the position
  /// lies in `saved`.
  Result load(ConstBytes saved, const Source& stream) noexcept;

  /// The full check: Status::index_mismatch unless the checksum of all of `stream` is the indexed
  /// stream's.
  Result verify(const Source& stream, Cancel cancel = {}) const noexcept;

  /// What the indexed stream's items add up to; 0 for an empty view.
  [[nodiscard]] std::size_t raw_size() const noexcept;

  /// The bytes given to load(); none for an empty view.
  [[nodiscard]] ConstBytes saved() const noexcept { return saved_; }

 private:
  friend struct capi::IndexAccess;

  ConstBytes saved_;
};

}  // namespace pglz

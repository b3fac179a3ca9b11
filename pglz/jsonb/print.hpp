// The part of printing that is the same for every kernel: the caller's buffer, and whatever is
// rare.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pglz/jsonb.hpp"
#include "pglz/libpglz_text_buffer.h"

namespace pglz::jsonb {

/// libpglz_jsonb_print_into().
Result print_into(ConstBytes value, toast::ByteOrder order, libpglz_text_buffer& buffer);

/// The printer keeps its place in the buffer in a register, as `out`. These functions take that and
/// return the new one, or null once they have set the failure.
class PrintOutput {
 public:
  /// What the printer may write from a place that isn't beyond the limit, without asking again.
  static constexpr std::size_t margin = 128;

  explicit PrintOutput(libpglz_text_buffer& buffer) : buffer_(buffer), start_(buffer.size) {}

  std::uint8_t* begin() { return reserve(margin); }
  /// Returns a place that is at least `size` bytes before the limit.
  std::uint8_t* make_room(std::uint8_t* out, std::size_t size = 0);
  /// Writes any part of a string that lies in `value`. Returns a place that isn't beyond the limit.
  std::uint8_t* put_escaped(std::uint8_t* out, ConstBytes value, std::size_t from, std::size_t end);
  [[gnu::cold]] std::uint8_t* fail(Status status, std::size_t position = 0);

  Result finish(std::uint8_t* out);
  [[nodiscard]] Result failure() const { return failure_; }

  const std::uint8_t* limit = nullptr;

 private:
  std::uint8_t* reserve(std::size_t needed);
  void settle(const std::uint8_t* out);

  libpglz_text_buffer& buffer_;
  /// Where the text starts that `printed_` doesn't count yet.
  std::size_t start_;
  std::uint64_t printed_ = 0;
  Result failure_;
};

// Each takes a little-endian value, and is defined in a file that is compiled for its vectors.
Result print_ssse3(ConstBytes value, PrintOutput& output);
Result print_avx2(ConstBytes value, PrintOutput& output);
Result print_neon(ConstBytes value, PrintOutput& output);

}  // namespace pglz::jsonb

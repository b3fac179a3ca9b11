// Decoding a stream that arrives in pieces.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"

namespace pglz {

/// Decodes a value of any size in a fixed amount of memory. One thread at a time may use it.
class LIBPGLZ_API StreamDecoder {
 public:
  struct [[nodiscard]] Step {
    Status status = Status::ok;
    std::size_t consumed = 0;  ///< Bytes taken from the start of this call's input.
    std::size_t written = 0;   ///< Bytes written to the start of this call's output.
  };

  /// The bytes of memory that a decoder uses: under 256 KB.
  static std::size_t memory_size() noexcept;

  /// With a raw size it accepts what decompress() accepts; without, it decodes every item.
  /// `memory`, of any alignment, must outlive the decoder; if it is empty the decoder allocates.
  /// Should memory be lacking, every call reports Status::out_of_memory.
  explicit StreamDecoder(std::size_t raw_size = unknown_size, MutableBytes memory = {}) noexcept;
  StreamDecoder(StreamDecoder&& other) noexcept;
  StreamDecoder& operator=(StreamDecoder&& other) noexcept;
  StreamDecoder(const StreamDecoder&) = delete;
  StreamDecoder& operator=(const StreamDecoder&) = delete;
  ~StreamDecoder();

  /// Decodes until the input is used up or the output is full. Either may have any size. Pass what
  /// was not consumed again, and keep calling while the output comes back full. Damage is reported
  /// once every byte before it has been delivered, and from then on. Output beyond `written` is
  /// unspecified.
  Step decode(ConstBytes input, MutableBytes output) noexcept;

  /// The verdict if the input ends here: `size` counts all bytes delivered, and `position` counts
  /// from the start of the stream. Status::output_too_small means that output is still pending.
  Result finish() const noexcept;

  /// Starts on another stream, in the same memory.
  void reset(std::size_t raw_size = unknown_size) noexcept;

 private:
  void* state_ = nullptr;
  void* allocation_ = nullptr;
};

}  // namespace pglz

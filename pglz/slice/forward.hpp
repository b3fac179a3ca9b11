// Plain decoding from a StreamFetcher, through a sliding window.
#pragma once

#include <cstddef>

#include "decode/window.hpp"
#include "pglz/bytes.hpp"
#include "slice/fetcher.hpp"

namespace pglz::slice {

/// Damage is reported to the fetcher. The window lies in the fetcher's spare memory, so a new
/// decoder spoils any earlier one.
class ForwardDecoder {
 public:
  explicit ForwardDecoder(StreamFetcher& fetcher)
      : fetcher_(fetcher), window_(fetcher.spare_memory()) {}

  /// See WindowDecoder::start(). A new decoder stands at the start of the stream.
  void restart(const decode::ResumePoint& point = {}, ConstBytes history = {});

  /// The next piece of output, ending at output position `end` or before. Empty once `end` or the
  /// end of the stream is reached, and after a failure.
  ConstBytes next(std::size_t end) { return next(0, end, SIZE_MAX); }

  /// Decodes up to output position `end` and drops the bytes. Returns whether it got there.
  bool skip_to(std::size_t end);

  /// The same, up to the group that starts at this input position.
  bool skip_to_group(std::size_t input_end);

  /// Fills `output` with the bytes from `offset` on, and returns how many there are. If the decoder
  /// has passed `offset`, it starts over.
  std::size_t read(std::size_t offset, MutableBytes output);

  [[nodiscard]] const decode::WindowDecoder& window() const { return window_; }
  [[nodiscard]] std::size_t position() const { return window_.point().output_position; }
  [[nodiscard]] std::size_t input_position() const { return input_position_; }

 private:
  /// Output before position `begin` may be left out. No input is taken from `input_end` on, which
  /// must be the start of a group.
  ConstBytes next(std::size_t begin, std::size_t end, std::size_t input_end);

  StreamFetcher& fetcher_;
  /// The first stream byte that the window has not taken.
  std::size_t input_position_ = 0;
  decode::WindowDecoder window_;
};

}  // namespace pglz::slice

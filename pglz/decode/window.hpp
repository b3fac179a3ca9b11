// Decodes input that comes in pieces, keeping only as much output as matches can reach.
//
// It runs the usual loops in a buffer. When that is full, its last 4 KB slide to the front, since
// no match reaches further back. It can stop anywhere: inside a match, whose rest is then pending,
// or inside a tag, whose first bytes it holds until the others arrive.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "decode/cursor.hpp"
#include "format/format.hpp"
#include "pglz/bytes.hpp"
#include "pglz/result.hpp"

namespace pglz::decode {

/// All that decoding needs to go on from some output byte, but for the bytes before it.
struct ResumePoint {
  std::size_t input_position = 0;
  std::size_t output_position = 0;
  format::ControlBits control{};
  PendingMatch pending{};
};

class WindowDecoder {
 public:
  static constexpr std::size_t history_size = format::max_offset + 1;

  /// `buffer` holds at least twice `history_size` bytes. The more, the less often it slides.
  explicit WindowDecoder(MutableBytes buffer) : buffer_(buffer) {
    assert(buffer.size() >= 2 * history_size);
  }
  WindowDecoder(const WindowDecoder&) = delete;
  WindowDecoder& operator=(const WindowDecoder&) = delete;

  /// Goes on from `point`. `history` holds the output just before it: at most `history_size` bytes,
  /// and at least as many as the pending match reaches back.
  void start(const ResumePoint& point = {}, ConstBytes history = {});

  /// Takes bytes off the front of `input` and returns the output that they give: at most `limit`
  /// bytes, valid until the next call. An empty result for a limit above 0 means that the input is
  /// used up, or that there is damage. A tag that is cut short is kept for the next call.
  /// If the caller is going to copy the result to `destination`, that is prefetched meanwhile.
  ConstBytes decode(ConstBytes& input, std::size_t limit, const void* destination = nullptr);

  /// The same, straight into `output` after its first `history_size` bytes, which must be the
  /// latest output. Returns the number of bytes added; those after them are unspecified.
  std::size_t decode_in_place(ConstBytes& input, MutableBytes output);

  /// Whether `input_size` more bytes of stream are likely to give at least `output_size`.
  [[nodiscard]] bool expects(std::size_t input_size, std::size_t output_size) const {
    return trend_.output * input_size >= trend_.input * output_size;
  }

  /// Passes over up to `limit` bytes of output if they only continue a long run of one byte. While
  /// the whole history is that byte, so is every match, and nothing has to be copied.
  void skip_run(ConstBytes& input, std::size_t limit);

  /// Damage, once met, is final.
  [[nodiscard]] Status status() const { return status_; }
  /// The status if the input ends here.
  [[nodiscard]] Status status_at_end() const {
    return status_ == Status::ok && held_size_ != 0 ? Status::truncated_tag : status_;
  }
  /// Stands before a tag that is bad or cut short.
  [[nodiscard]] const ResumePoint& point() const { return point_; }
  /// The latest output: `history_size` bytes or more, if there have been as many.
  [[nodiscard]] ConstBytes recent_output() const { return {buffer_.data(), filled_}; }

 private:
  void make_room();
  /// Decodes to [out, end), over the history from `history` on. Returns the number of bytes added.
  std::size_t run(ConstBytes& input, const std::uint8_t* history, std::uint8_t* out,
                  std::uint8_t* end);
  void run_in_buffer(ConstBytes& input, std::size_t end);
  void complete_held_tag(ConstBytes& input, std::size_t end);

  ResumePoint point_;
  Trend trend_;
  std::uintptr_t prefetch_ahead_ = usual_prefetch_distance;
  Status status_ = Status::ok;
  std::size_t filled_ = 0;
  std::size_t held_size_ = 0;
  std::array<std::uint8_t, format::long_tag_size> held_tag_;
  MutableBytes buffer_;
};

}  // namespace pglz::decode

// One pass over a value from its start, which can stop and go on.
#pragma once

#include <cstddef>

#include "decode/cursor.hpp"
#include "toast/growing_buffer.hpp"
#include "toast/stored_data.hpp"

namespace pglz::toast {

/// Fetches and decodes only as far as it is asked to. The output is its user's.
class Pass {
 public:
  /// The arguments must outlive the pass.
  Pass(const Header& header, StoredData& data, const Allocator& allocator)
      : header_(header), data_(data), held_(allocator) {}

  /// Goes back to the start, of whatever value is open now.
  void restart();

  /// How many bytes of the value are decoded.
  [[nodiscard]] std::size_t produced() const { return produced_; }
  /// The first byte of the value that advance() still needs.
  [[nodiscard]] std::size_t history_start() const;
  /// The first offset from `wanted` on at which the pass can stop.
  [[nodiscard]] std::size_t next_stop(std::size_t wanted) const;
  /// Whether the last match of a finished pass runs past the raw size.
  [[nodiscard]] bool overshot() const { return cursor_.pending.length != 0; }

  /// Fills `output`, which holds the value from offset `base` on. That must be history_start() or
  /// less, and the end a next_stop(). Reaching the raw size, it gives the verdict on the whole
  /// value. `size` is produced(). After a failure it may be called again.
  Result advance(MutableBytes output, std::size_t base, Cancel cancel);

 private:
  Result copy_plain(MutableBytes output, std::size_t base, Cancel cancel);
  Result decompress(MutableBytes output, std::size_t base, Cancel cancel);
  // These two succeed without filling the output if they need more input.
  Result step_pglz(MutableBytes output, std::size_t base);
  Result step_lz4(MutableBytes output, std::size_t base);
  Result fetch_for(std::size_t end);
  void consume(std::size_t count);

  /// Most streams are about half the size of their value.
  [[nodiscard]] std::size_t likely_raw_size() const {
    return header_.raw_size != unknown_size ? header_.raw_size : 2 * data_.size();
  }
  [[nodiscard]] bool has_all_input() const { return consumed_ + input_.size() == data_.size(); }

  const Header& header_;
  StoredData& data_;

  /// The data from `consumed_` on, as far as it is at hand: in `held_`, or where it lies.
  ConstBytes input_;
  GrowingBuffer held_;
  std::size_t consumed_ = 0;
  std::size_t produced_ = 0;
  /// What the consumed input has given. lz4 goes on from here, which may be before `produced_`.
  std::size_t settled_ = 0;
  /// Its pointers are set for each step.
  decode::Cursor cursor_;
};

}  // namespace pglz::toast

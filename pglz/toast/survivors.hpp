// Reads what is left of a value's data, around the chunks that are lost.
#pragma once

#include <cstddef>

#include "toast/growing_buffer.hpp"
#include "toast/stored_data.hpp"

namespace pglz::toast {

/// Why a salvage must end early. Its parts share one, and then do nothing more.
struct Halt {
  Cancel cancel;
  Status status = Status::ok;

  [[nodiscard]] bool is_raised() const { return status != Status::ok; }
  void raise(Status cause) {
    if (status == Status::ok) status = cause;
  }
  void poll() {
    if (!is_raised() && cancel.requested != nullptr && cancel.requested(cancel.context)) {
      status = Status::cancelled;
    }
  }
};

/// A chunk is lost if it can't be read, whatever the reason. Offsets are those of StoredData.
class Survivors {
 public:
  /// The arguments must outlive it.
  Survivors(StoredData& data, const Allocator& allocator, Halt& halt)
      : data_(data), buffer_(allocator), halt_(halt) {}

  /// Bytes from `offset` on, valid until the next call. There are fewer than `wanted`, which is
  /// small, only if a hole or the end follows them, or after a halt.
  ConstBytes from(std::size_t offset, std::size_t wanted = 1) {
    if (offset < begin_ || offset > end_ || (end_ - offset < wanted && !closed_)) {
      refill(offset, wanted);
    }
    return {buffer_.data() + (offset - begin_), end_ - offset};
  }

  /// Where the next hole starts, or the data ends.
  std::size_t end_of_run(std::size_t offset);
  /// Where the hole at `offset` ends, if there is one. Adds its chunks to `lost_chunks`.
  std::size_t end_of_hole(std::size_t offset, std::size_t& lost_chunks);

  [[nodiscard]] std::size_t size() const { return data_.size(); }
  /// Whether the first chunk was refused for a raw size or method other than the pointer's.
  [[nodiscard]] bool contradicts_pointer() const { return contradicts_pointer_; }

 private:
  void refill(std::size_t offset, std::size_t wanted);
  Result read_up_to(std::size_t end);

  StoredData& data_;
  /// Holds the data from `begin_` to `end_`.
  GrowingBuffer buffer_;
  Halt& halt_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  /// Whether nothing can be read at `end_`.
  bool closed_ = false;
  bool contradicts_pointer_ = false;
};

}  // namespace pglz::toast

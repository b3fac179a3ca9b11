// Turns pieces of any size into large writes.
#pragma once

#include <cstddef>
#include <string_view>

#include "io/buffer.hpp"
#include "io/file.hpp"

namespace pglz::cli {

inline constexpr std::size_t output_buffer_size = pipe_capacity;

/// Small pieces gather in the buffer. A large one tops it up, so that no short write is made, and
/// the rest goes out from where it lies. `Sink::write` takes all of a std::string_view.
template <class Sink>
class OutputBuffer {
 public:
  explicit OutputBuffer(Sink& sink) : sink_(sink) { gathered_.reserve(output_buffer_size); }

  void write(std::string_view piece) {
    const std::size_t room = output_buffer_size - gathered_.size();
    if (gathered_.size() != 0 && piece.size() >= room) {
      gathered_.append(piece.substr(0, room));
      piece.remove_prefix(room);
      flush();
    }
    if (piece.size() >= output_buffer_size) {
      sink_.write(piece);
    } else {
      gathered_.append(piece);
    }
  }

  /// The destructor doesn't flush, because it could not report a failure.
  void flush() {
    if (gathered_.size() != 0) sink_.write(gathered_.view());
    gathered_.resize(0);
  }

 private:
  Sink& sink_;
  Buffer gathered_;
};

}  // namespace pglz::cli

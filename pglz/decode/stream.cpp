#include "pglz/stream.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "decode/window.hpp"
#include "format/memory.hpp"

namespace pglz {
namespace {

struct StreamState {
  std::size_t raw_size;
  bool has_trailing_input;
  /// The history, and enough after it to make sliding cheap.
  alignas(64)
      std::array<std::uint8_t, decode::WindowDecoder::history_size + std::size_t{32} * 1024> buffer;
  decode::WindowDecoder window{buffer};

  [[nodiscard]] std::size_t output_left() const {
    return raw_size - window.point().output_position;
  }

  [[nodiscard]] Status status() const {
    if (!has_trailing_input) return window.status();
    return raw_size == unknown_size ? Status::too_large : Status::trailing_input;
  }

  [[nodiscard]] Status status_at_end() const {
    if (status() != Status::ok || output_left() == 0) return status();
    if (window.point().pending.length != 0) return Status::output_too_small;
    if (window.status_at_end() != Status::ok) return window.status_at_end();
    return raw_size == unknown_size ? Status::ok : Status::truncated_stream;
  }
};

}  // namespace

std::size_t StreamDecoder::memory_size() noexcept {
  return format::room_for<StreamState>();
}

StreamDecoder::StreamDecoder(std::size_t raw_size, MutableBytes memory) noexcept {
  if (memory.empty()) {
    allocation_ = std::malloc(memory_size());
    if (allocation_ != nullptr) memory = {allocation_, memory_size()};
  }
  if (auto* room = format::carve<StreamState>(memory)) state_ = new (room) StreamState;
  reset(raw_size);
}

StreamDecoder::StreamDecoder(StreamDecoder&& other) noexcept
    : state_(std::exchange(other.state_, nullptr)),
      allocation_(std::exchange(other.allocation_, nullptr)) {}

StreamDecoder& StreamDecoder::operator=(StreamDecoder&& other) noexcept {
  std::swap(state_, other.state_);
  std::swap(allocation_, other.allocation_);
  return *this;
}

StreamDecoder::~StreamDecoder() {
  std::free(allocation_);
}

void StreamDecoder::reset(std::size_t raw_size) noexcept {
  if (state_ == nullptr) return;
  StreamState& state = *static_cast<StreamState*>(state_);
  state.raw_size = raw_size;
  state.has_trailing_input = false;
  state.window.start();
}

StreamDecoder::Step StreamDecoder::decode(ConstBytes input, MutableBytes output) noexcept {
  if (state_ == nullptr) return {Status::out_of_memory};
  StreamState& state = *static_cast<StreamState*>(state_);
  ConstBytes rest = input;
  std::size_t written = 0;
  constexpr std::size_t history_size = decode::WindowDecoder::history_size;
  // Decoding in place saves copying all but a window's worth at each end of the call's output.
  constexpr std::size_t worth_decoding_in_place = 4 * history_size;
  const std::size_t room = std::min(output.size(), state.output_left());
  const bool in_place = room >= worth_decoding_in_place &&
                        state.window.expects(input.size(), worth_decoding_in_place);
  do {
    if (in_place && written >= history_size) {
      written +=
          state.window.decode_in_place(rest, output.first(room).subspan(written - history_size));
      break;
    }
    const std::size_t limit = (in_place ? history_size : room) - written;
    const ConstBytes piece = state.window.decode(rest, limit, output.data() + written);
    if (piece.empty()) break;
    std::memcpy(output.data() + written, piece.data(), piece.size());
    written += piece.size();
  } while (!rest.empty() || state.window.point().pending.length != 0);
  if (state.output_left() == 0 && !rest.empty()) state.has_trailing_input = true;
  return {state.status(), input.size() - rest.size(), written};
}

Result StreamDecoder::finish() const noexcept {
  if (state_ == nullptr) return {Status::out_of_memory};
  const StreamState& state = *static_cast<const StreamState*>(state_);
  const Status status = state.status_at_end();
  const decode::ResumePoint& point = state.window.point();
  return {status, point.output_position, status == Status::ok ? 0 : point.input_position};
}

}  // namespace pglz

#include "slice/forward.hpp"

#include <algorithm>

#include "pglz/decode.hpp"

namespace pglz::slice {

void ForwardDecoder::restart(const decode::ResumePoint& point, ConstBytes history) {
  input_position_ = point.input_position;
  window_.start(point, history);
}

ConstBytes ForwardDecoder::next(std::size_t end, std::size_t input_end) {
  while (position() < end && reader_.keep_going(input_position_)) {
    const std::size_t wanted = end - position();
    ConstBytes input =
        reader_.view_ahead(input_position_, 1, prefix_input_bound(wanted, reader_.size()));
    input = input.first(std::min(input.size(), input_end - input_position_));
    const std::size_t offered = input.size();
    const ConstBytes output = window_.decode(input, wanted);
    input_position_ += offered - input.size();
    if (!output.empty()) return output;

    const Status status = offered == 0 ? window_.status_at_end() : window_.status();
    if (status != Status::ok) reader_.fail(status, window_.point().input_position);
    if (offered == 0) break;
  }
  return {};
}

bool ForwardDecoder::skip_to(std::size_t end) {
  while (!next(end).empty()) {
  }
  return position() >= end;
}

bool ForwardDecoder::skip_to_group(std::size_t input_end) {
  if (input_position_ >= input_end) restart();
  while (!next(SIZE_MAX, input_end).empty()) {
  }
  return !reader_.failed() && position() != SIZE_MAX;
}

std::size_t ForwardDecoder::read(std::size_t offset, MutableBytes output) {
  if (position() > offset) restart();
  const std::size_t end = offset + std::min(output.size(), SIZE_MAX - offset);
  for (ConstBytes piece = next(end); !piece.empty(); piece = next(end)) {
    if (position() <= offset) continue;
    const std::size_t filled = position() - offset;
    const ConstBytes wanted = piece.last(std::min(piece.size(), filled));
    std::copy(wanted.begin(), wanted.end(), output.data() + (filled - wanted.size()));
  }
  return position() - std::min(position(), offset);
}

}  // namespace pglz::slice

#include "slice/forward.hpp"

#include <algorithm>

#include "pglz/decode.hpp"

namespace pglz::slice {

void ForwardDecoder::restart(const decode::ResumePoint& point, ConstBytes history) {
  input_position_ = point.input_position;
  window_.start(point, history);
}

ConstBytes ForwardDecoder::next(std::size_t begin, std::size_t end, std::size_t input_end) {
  // Bounds the time between two polls of the cancel function.
  constexpr std::size_t max_skip = std::size_t{16} << 20U;
  while (position() < end && fetcher_.keep_going(input_position_)) {
    const std::size_t wanted = end - position();
    ConstBytes input =
        fetcher_.view_ahead(input_position_, 1, prefix_input_bound(wanted, fetcher_.size()));
    input = input.first(std::min(input.size(), input_end - input_position_));
    const std::size_t offered = input.size();
    if (position() < begin) window_.skip_run(input, std::min(begin - position(), max_skip));
    const ConstBytes output = window_.decode(input, end - position());
    input_position_ += offered - input.size();
    if (!output.empty()) return output;

    const Status status = offered == 0 ? window_.status_at_end() : window_.status();
    if (status != Status::ok) fetcher_.fail(status, window_.point().input_position);
    if (offered == 0) break;
  }
  return {};
}

bool ForwardDecoder::skip_to(std::size_t end) {
  while (!next(end, end, SIZE_MAX).empty()) {
  }
  return position() >= end;
}

bool ForwardDecoder::skip_to_group(std::size_t input_end) {
  if (input_position_ >= input_end) restart();
  while (!next(SIZE_MAX, SIZE_MAX, input_end).empty()) {
  }
  return !fetcher_.failed() && position() != SIZE_MAX;
}

std::size_t ForwardDecoder::read(std::size_t offset, MutableBytes output) {
  if (position() > offset) restart();
  const std::size_t end = offset + std::min(output.size(), SIZE_MAX - offset);
  for (ConstBytes piece; !(piece = next(offset, end, SIZE_MAX)).empty();) {
    if (position() <= offset) continue;
    const std::size_t filled = position() - offset;
    const ConstBytes wanted = piece.last(std::min(piece.size(), filled));
    std::copy(wanted.begin(), wanted.end(), output.data() + (filled - wanted.size()));
  }
  return position() - std::min(position(), offset);
}

}  // namespace pglz::slice

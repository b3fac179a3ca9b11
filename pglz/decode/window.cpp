#include "decode/window.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "decode/advance.hpp"
#include "format/items.hpp"

namespace pglz::decode {

void WindowDecoder::start(const ResumePoint& point, ConstBytes history) {
  assert(history.size() <= history_size);
  assert(point.pending.length == 0 || point.pending.offset <= history.size());
  point_ = point;
  status_ = Status::ok;
  trend_ = {};
  held_size_ = 0;
  filled_ = history.size();
  std::copy(history.begin(), history.end(), buffer_.begin());
}

ConstBytes WindowDecoder::decode(ConstBytes& input, std::size_t limit, const void* destination) {
  if (status_ != Status::ok || limit == 0) return {};
  if (filled_ == buffer_.size()) make_room();
  const std::size_t begin = filled_;
  const std::size_t end = begin + std::min(limit, buffer_.size() - begin);
  prefetch_ahead_ = destination == nullptr ? usual_prefetch_distance
                                           : reinterpret_cast<std::uintptr_t>(destination) -
                                                 reinterpret_cast<std::uintptr_t>(&buffer_[begin]);

  if (held_size_ != 0) complete_held_tag(input, end);
  if (held_size_ == 0 && status_ == Status::ok) run_in_buffer(input, end);
  return {buffer_.data() + begin, filled_ - begin};
}

std::size_t WindowDecoder::decode_in_place(ConstBytes& input, MutableBytes output) {
  assert(output.size() >= history_size);
  if (status_ != Status::ok || held_size_ != 0) return 0;
  prefetch_ahead_ = usual_prefetch_distance;
  const std::size_t produced =
      run(input, output.data(), output.data() + history_size, output.data() + output.size());
  std::memcpy(buffer_.data(), output.data() + produced, history_size);
  filled_ = history_size;
  return produced;
}

void WindowDecoder::skip_run(ConstBytes& input, std::size_t limit) {
  if (status_ != Status::ok || held_size_ != 0 || filled_ < history_size) return;
  const std::uint8_t* const history = &buffer_[filled_ - history_size];
  if (point_.pending.length > limit || std::memcmp(history, history + 1, history_size - 1) != 0)
    return;

  std::size_t skipped = std::exchange(point_.pending.length, 0);
  const std::uint8_t* end = input.data();
  format::ControlBits control = point_.control;
  format::ItemReader items(input, control);
  // A literal has offset 0, like a damaged match. Both are left to the decoder.
  for (format::Item item; items.next(item) && item.offset != 0 && item.length <= limit - skipped;) {
    skipped += item.length;
    end = items.position();
    control = items.control();
  }
  const auto used = static_cast<std::size_t>(end - input.data());
  input = input.subspan(used);
  point_.input_position += used;
  point_.output_position += skipped;
  point_.control = control;
}

void WindowDecoder::make_room() {
  std::memcpy(buffer_.data(), buffer_.data() + filled_ - history_size, history_size);
  filled_ = history_size;
}

std::size_t WindowDecoder::run(ConstBytes& input, const std::uint8_t* history, std::uint8_t* out,
                               std::uint8_t* end) {
  Cursor cursor{.in = input.data(),
                .in_end = input.data() + input.size(),
                .history = history,
                .out = out,
                .out_end = end,
                .control = point_.control,
                .pending = point_.pending,
                .trend = trend_,
                .prefetch_ahead = prefetch_ahead_};
  status_ = advance(cursor);
  const auto used = static_cast<std::size_t>(cursor.in - input.data());
  const auto produced = static_cast<std::size_t>(cursor.out - out);
  point_ = {point_.input_position + used, point_.output_position + produced, cursor.control,
            cursor.pending};
  trend_ = cursor.trend;
  input = input.subspan(used);
  if (status_ == Status::truncated_tag) {
    status_ = Status::ok;
    held_size_ = input.size();
    std::copy(input.begin(), input.end(), held_tag_.begin());
    input = input.subspan(held_size_);
  }
  return produced;
}

void WindowDecoder::run_in_buffer(ConstBytes& input, std::size_t end) {
  filled_ += run(input, buffer_.data(), buffer_.data() + filled_, buffer_.data() + end);
}

void WindowDecoder::complete_held_tag(ConstBytes& input, std::size_t end) {
  const std::size_t tag_size = format::tag_size(held_tag_[0]);
  for (; held_size_ < tag_size && !input.empty(); input = input.subspan(1)) {
    held_tag_[held_size_++] = input[0];
  }
  if (held_size_ < tag_size) return;
  held_size_ = 0;
  ConstBytes tag(held_tag_.data(), tag_size);
  run_in_buffer(tag, end);
}

}  // namespace pglz::decode

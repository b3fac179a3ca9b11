#include "encode/stream_writer.hpp"

#include <cassert>

namespace pglz::encode {
namespace {

constexpr std::uint64_t low_bit_of_each_byte = 0x0101010101010101;

/// `extras` holds the size less one of eight items, a byte each.
std::uint8_t control_byte(std::uint64_t extras) {
  constexpr std::uint64_t gather_into_top_byte = 0x0102040810204080;
  return ((extras | extras >> 1U) & low_bit_of_each_byte) * gather_into_top_byte >> 56U;
}

std::size_t payload_size(std::uint64_t extras) {
  return format::items_per_group + (extras * low_bit_of_each_byte >> 56U);
}

}  // namespace

bool StreamWriter::commit(StagedItems staged) {
  assert(static_cast<std::size_t>(staged.payload_ - staged_.payload_) <= max_staged);
  // Wide copies must not carry old memory into the spare part of the output.
  std::memset(staged.payload_, 0, group_copy);
  std::memset(staged.extra_, 0, format::items_per_group);

  const std::uint8_t* payload = payload_.data();
  const std::uint8_t* extra = extra_.data();
  const std::size_t groups = (staged.extra_ - extra) / format::items_per_group;
  const std::uint8_t* const extra_end = extra + groups * format::items_per_group;
  std::uint8_t* next = next_;
  const bool roomy = room() >= groups * format::max_group_size;
  for (; extra != extra_end; extra += format::items_per_group) {
    const auto extras = format::load<std::uint64_t>(extra);
    const std::size_t size = payload_size(extras);
    if (roomy || static_cast<std::size_t>(end_ - next) > group_copy) [[likely]] {
      std::memcpy(next + 1, payload, group_copy);
    } else if (static_cast<std::size_t>(end_ - next) > size) {
      std::memcpy(next + 1, payload, size);
    } else {
      return false;
    }
    *next = control_byte(extras);
    next += 1 + size;
    payload += size;
  }
  next_ = next;

  std::memmove(payload_.data(), payload, group_copy);
  std::memmove(extra_.data(), extra, format::items_per_group);
  staged_ = {payload_.data() + (staged.payload_ - payload),
             extra_.data() + (staged.extra_ - extra)};
  return ++commits_ % commits_per_poll != 0 || !poll();
}

bool StreamWriter::poll() {
  cancelled_ = cancel_.requested != nullptr && cancel_.requested(cancel_.context);
  return cancelled_;
}

bool StreamWriter::finish() {
  const auto size = static_cast<std::size_t>(staged_.payload_ - payload_.data());
  if (size == 0) return true;
  if (room() <= size) return false;
  *next_ = control_byte(format::load<std::uint64_t>(extra_.data()));
  std::memcpy(next_ + 1, payload_.data(), size);
  next_ += 1 + size;
  return true;
}

}  // namespace pglz::encode

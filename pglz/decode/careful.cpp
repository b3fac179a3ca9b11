#include "decode/careful.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "format/format.hpp"

namespace pglz::decode {
namespace {

/// Below this length a call to memcpy costs more than it saves.
constexpr std::size_t min_memcpy_length = 8;

/// Appends `length` bytes, each a copy of the byte `offset` before it.
[[gnu::always_inline]] inline void copy_match(std::uint8_t* out, std::size_t offset,
                                              std::size_t length) {
  assert(offset != 0);
  const std::uint8_t* const from = out - offset;
  if (length < min_memcpy_length) {
    for (std::size_t i = 0; i < length; ++i) out[i] = from[i];
    return;
  }
  if (offset == 1) {
    std::memset(out, *from, length);
    return;
  }
  // A match that overlaps itself repeats with period `offset`, so every copy doubles the stretch
  // that the next one can take from.
  for (std::size_t distance = offset; distance < length; distance *= 2) {
    std::memcpy(out, from, distance);
    out += distance;
    length -= distance;
  }
  std::memcpy(out, from, length);
}

}  // namespace

void copy_match_exactly(std::uint8_t* out, std::size_t offset, std::size_t length) {
  copy_match(out, offset, length);
}

void continue_match(Cursor& cursor) {
  assert(cursor.pending.offset <= static_cast<std::size_t>(cursor.out - cursor.history));
  const auto room = static_cast<std::size_t>(cursor.out_end - cursor.out);
  const std::size_t length = std::min(cursor.pending.length, room);
  copy_match(cursor.out, cursor.pending.offset, length);
  cursor.out += length;
  cursor.pending.length -= length;
}

Status decode_carefully(Cursor& cursor) {
  const std::uint8_t* in = cursor.in;
  std::uint8_t* out = cursor.out;
  format::ControlBits control = cursor.control;
  const auto leave = [&](Status status) {
    cursor.in = in;
    cursor.out = out;
    cursor.control = control;
    return status;
  };

  while (in < cursor.in_end && out < cursor.out_end) {
    if (control.at_group_start()) {
      control.start_group(*in++);
      continue;
    }
    if (!control.next_is_tag()) {
      *out++ = *in++;
      control.drop_item();
      continue;
    }

    if (static_cast<std::size_t>(cursor.in_end - in) < format::tag_size(*in)) {
      return leave(Status::truncated_tag);
    }
    const format::Tag tag = format::read_tag(in);
    if (tag.offset == 0) return leave(Status::zero_offset);
    if (tag.offset > static_cast<std::size_t>(out - cursor.history)) {
      return leave(Status::offset_before_start);
    }
    const std::size_t length = std::min(tag.length, static_cast<std::size_t>(cursor.out_end - out));
    if (length < tag.length) cursor.pending = {tag.offset, tag.length - length};
    copy_match(out, tag.offset, length);
    in += tag.size;
    out += length;
    control.drop_item();
  }
  return leave(Status::ok);
}

}  // namespace pglz::decode

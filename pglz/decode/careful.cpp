#include "decode/careful.hpp"

#include <algorithm>
#include <cstring>

#include "format/format.hpp"

namespace pglz::decode {
namespace {

/// Below this length a call to memcpy costs more than it saves.
constexpr std::size_t min_memcpy_length = 8;

/// Appends `length` bytes, each a copy of the byte `offset` before it.
void copy_match(std::uint8_t* out, std::size_t offset, std::size_t length) {
  const std::uint8_t* const from = out - offset;
  if (length < min_memcpy_length) {
    for (std::size_t i = 0; i < length; ++i) out[i] = from[i];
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

bool can_go_on(const Cursor& cursor) {
  return cursor.in < cursor.in_end && cursor.out < cursor.out_end;
}

[[gnu::always_inline]] inline void copy_what_fits(Cursor& cursor) {
  const auto room = static_cast<std::size_t>(cursor.out_end - cursor.out);
  const std::size_t length = std::min(cursor.pending.length, room);
  copy_match(cursor.out, cursor.pending.offset, length);
  cursor.out += length;
  cursor.pending.length -= length;
}

[[gnu::always_inline]] inline Status decode_rest_of_group(Cursor& cursor) {
  for (; !cursor.control.at_group_start() && can_go_on(cursor); cursor.control.drop_item()) {
    if (!cursor.control.next_is_tag()) {
      *cursor.out++ = *cursor.in++;
      continue;
    }
    if (static_cast<std::size_t>(cursor.in_end - cursor.in) < format::tag_size(*cursor.in)) {
      return Status::truncated_tag;
    }
    const format::Tag tag = format::read_tag(cursor.in);
    if (tag.offset == 0) return Status::zero_offset;
    if (tag.offset > static_cast<std::size_t>(cursor.out - cursor.history)) {
      return Status::offset_before_start;
    }
    cursor.in += tag.size;
    cursor.pending = {tag.offset, tag.length};
    copy_what_fits(cursor);
  }
  return Status::ok;
}

}  // namespace

void continue_match(Cursor& cursor) {
  copy_what_fits(cursor);
}

Status decode_carefully(Cursor& cursor) {
  // An output byte might alias the caller's cursor, which would be reloaded after every store.
  Cursor local = cursor;
  Status status = Status::ok;
  while (status == Status::ok && can_go_on(local)) {
    if (local.control.at_group_start()) local.control.start_group(*local.in++);
    status = decode_rest_of_group(local);
  }
  cursor = local;
  return status;
}

}  // namespace pglz::decode

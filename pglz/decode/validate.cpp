#include "format/items.hpp"
#include "pglz/decode.hpp"

namespace pglz {

Result validate(ConstBytes stream, std::size_t raw_size) noexcept {
  format::ItemReader reader(stream);
  std::size_t size = 0;
  const auto failure = [&](Status status, const std::uint8_t* at) {
    return Result{status, size, static_cast<std::size_t>(at - stream.data())};
  };

  format::Item item;
  bool overshot = false;
  while (size < raw_size && reader.next(item)) {
    if (item.is_match && item.offset == 0) return failure(Status::zero_offset, item.bytes);
    if (item.offset > size) return failure(Status::offset_before_start, item.bytes);
    overshot = item.length > raw_size - size;
    size = overshot ? raw_size : size + item.length;
  }

  if (size < raw_size) {
    if (!reader.at_end()) return failure(Status::truncated_tag, reader.position());
    if (raw_size != unknown_size) return failure(Status::truncated_stream, reader.position());
    return {.size = size};
  }
  if (raw_size == unknown_size) return failure(Status::too_large, item.bytes);
  if (!reader.at_end()) return failure(Status::trailing_input, reader.position());
  if (overshot) return failure(Status::overshoot, item.bytes);
  return {.size = size};
}

}  // namespace pglz

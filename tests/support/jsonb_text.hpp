#pragma once

#include <string>

#include "pglz/jsonb.hpp"
#include "pglz/libpglz_jsonb.h"
#include "support/buffers.hpp"

namespace pglz::test {

/// What jsonb::print() writes, or the reason if it fails or reports another size.
inline std::string jsonb_text(ConstBytes value, toast::ByteOrder order = toast::ByteOrder::little) {
  std::string text;
  const auto append = [](void* context, ConstBytes piece) {
    static_cast<std::string*>(context)->append(piece.begin(), piece.end());
    return true;
  };
  const Result result = jsonb::print(value, {append, &text}, order);
  return result == Result{Status::ok, text.size()} ? text : describe(result.status);
}

/// The same from libpglz_jsonb_print_into(), with the value next to a guard page. It gets only
/// `spare` bytes more than it asks for, and those end at a guard page too.
inline std::string guarded_jsonb_text(ConstBytes value, toast::ByteOrder order, Edge edge,
                                      std::size_t spare) {
  static GuardedMemory value_memory;
  static GuardedMemory text_memory;
  struct Drained {
    std::size_t spare;
    std::string text;
  } drained{spare, {}};
  const auto make_room = [](libpglz_text_buffer* buffer, std::size_t needed) {
    auto& self = *static_cast<Drained*>(buffer->context);
    self.text.append(buffer->data, buffer->data + buffer->size);
    const MutableBytes room = text_memory.place(needed + self.spare, Edge::end);
    buffer->data = reinterpret_cast<char*>(room.data());
    buffer->size = 0;
    buffer->capacity = room.size();
    return needed <= LIBPGLZ_TEXT_MAX_NEEDED;
  };
  libpglz_text_buffer buffer{nullptr, 0, 0, make_room, &drained};
  const libpglz_result result =
      libpglz_jsonb_print_into(value_memory.place(value, edge).data(), value.size(),
                               static_cast<libpglz_toast_byte_order>(order), &buffer);
  make_room(&buffer, 0);
  const bool is_whole = result.status == LIBPGLZ_OK && result.size == drained.text.size();
  return is_whole ? drained.text : describe(static_cast<Status>(result.status));
}

}  // namespace pglz::test

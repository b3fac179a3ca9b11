#pragma once

#include <algorithm>
#include <string_view>

#include "io/byte_stream.hpp"

namespace pglz::cli {

/// Like a pipe whose writer is slow.
inline ByteStream trickle(std::string_view bytes, std::size_t step) {
  return ByteStream([bytes, step](char* output, std::size_t room) mutable {
    const std::size_t count = bytes.copy(output, std::min(step, room));
    bytes.remove_prefix(count);
    return count;
  });
}

}  // namespace pglz::cli

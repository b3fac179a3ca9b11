#pragma once

#include <algorithm>

#include "pglz/toast.hpp"

namespace pglz::test {

/// A fetch function whose context points to the ConstBytes of a value's joined chunks. Any number
/// of threads may share it.
inline bool fetch_from_joined(void* context, const toast::Header& /*pointer*/, std::size_t first,
                              std::size_t count, toast::ChunkSink& sink) {
  const ConstBytes joined = *static_cast<const ConstBytes*>(context);
  for (std::size_t number = first; number < first + count; ++number) {
    const ConstBytes rest = joined.subspan(number * toast::default_chunk_size);
    sink.deliver(number, rest.first(std::min(rest.size(), toast::default_chunk_size)));
  }
  return true;
}

}  // namespace pglz::test

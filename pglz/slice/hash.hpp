// The checksum of a whole stream. xxHash is compiled in, so the library needs only its header.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "slice/fetcher.hpp"

namespace pglz::slice {

class StreamHash {
 public:
  StreamHash() { XXH3_64bits_reset(&state_); }

  /// Takes in the stream up to `position`, and some way beyond it.
  void extend(StreamFetcher& fetcher, std::size_t position) {
    while (hashed_ <= position && fetcher.keep_going(hashed_)) {
      const ConstBytes bytes = fetcher.view_ahead(hashed_, 1);
      if (bytes.empty()) return;
      const std::size_t size = std::min(bytes.size(), StreamFetcher::max_view);
      XXH3_64bits_update(&state_, bytes.data(), size);
      hashed_ += size;
    }
  }

  std::uint64_t finish(StreamFetcher& fetcher) {
    extend(fetcher, fetcher.size());
    return XXH3_64bits_digest(&state_);
  }

 private:
  XXH3_state_t state_{};
  std::size_t hashed_ = 0;
};

}  // namespace pglz::slice

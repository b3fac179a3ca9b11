// PostgreSQL's own codec, from libpgcommon.a. Its compressor serves one thread at a time.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "pglz/bytes.hpp"
#include "pglz/encode.hpp"

extern "C" {
std::int32_t pglz_compress(const void* source, std::int32_t size, void* dest,
                           const pglz::Strategy* strategy);
std::int32_t pglz_decompress(const void* source, std::int32_t size, void* dest,
                             std::int32_t raw_size, bool check_complete);
std::int32_t pglz_maximum_compressed_size(std::int32_t raw_size, std::int32_t stream_size);
}

namespace pglz::reference {

/// PostgreSQL's default search, with every give-up rule off that can be turned off.
inline constexpr Strategy persistent_strategy{0, INT32_MAX, 0, INT32_MAX, 128, 10};

/// PostgreSQL's stream for `input`; empty if it gives up, as it must on input that doesn't shrink.
inline std::vector<std::uint8_t> compress(ConstBytes input,
                                          const Strategy& strategy = persistent_strategy) {
  std::vector<std::uint8_t> stream(input.size() + 4);
  const std::int32_t size = pglz_compress(input.data(), static_cast<std::int32_t>(input.size()),
                                          stream.data(), &strategy);
  stream.resize(size < 0 ? 0 : size);
  return stream;
}

/// The number of bytes produced, or -1.
inline std::int32_t decompress(ConstBytes stream, MutableBytes output, bool complete = true) {
  return pglz_decompress(stream.data(), static_cast<std::int32_t>(stream.size()), output.data(),
                         static_cast<std::int32_t>(output.size()), complete);
}

/// The same for a stream that may be damaged. Some releases read up to two bytes beyond a cut tag.
inline std::int32_t decompress_untrusted(ConstBytes stream, MutableBytes output, bool complete) {
  std::vector<std::uint8_t> padded(stream.begin(), stream.end());
  padded.resize(stream.size() + 2);
  return decompress({padded.data(), stream.size()}, output, complete);
}

}  // namespace pglz::reference

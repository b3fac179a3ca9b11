// The stored samples, spelt as the command reads them.
#pragma once

#include <string>

#include "toast/values.hpp"

namespace pglz::cli {

inline std::string as_hex(ConstBytes bytes) {
  std::string hex = "\\x";
  for (const std::uint8_t byte : bytes) {
    hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return hex;
}

/// Every external sample that this build reads, `copies` times over, in COPY's csv format.
inline std::string sample_dump(std::size_t copies) {
  std::string dump;
  std::size_t id = 0;
  for (const std::string name : {"external_pglz_text", "external_raw_bytea", "external_lz4_text"}) {
    if (name == "external_lz4_text" && !toast::supports(toast::Method::lz4)) continue;
    const test::StoredValue value = test::sample(name);
    for (const std::size_t end = id + copies; id < end; ++id) {
      for (const test::Chunk& chunk : value.chunks) {
        dump += std::to_string(id) + ',' + std::to_string(chunk.number) + ',' +
                as_hex(chunk.bytes) + '\n';
      }
    }
  }
  return dump;
}

}  // namespace pglz::cli

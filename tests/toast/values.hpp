// Stored values for the tests, with their chunks in memory.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "pglz/toast.hpp"
#include "support/buffers.hpp"

namespace pglz::test {

struct Chunk {
  std::size_t number;
  Buffer bytes;
  friend bool operator==(const Chunk&, const Chunk&) = default;
};

struct StoredValue {
  Buffer plain;
  Buffer datum;
  /// Delivered in this order.
  std::vector<Chunk> chunks;
  toast::ByteOrder byte_order = toast::ByteOrder::little;
  std::size_t chunk_size = toast::default_chunk_size;
  /// The number of every chunk that was asked for, and the number of calls that asked.
  std::vector<std::size_t> fetched;
  std::size_t calls = 0;

  /// Options that fetch from this object.
  toast::Options options();
  [[nodiscard]] Buffer joined_chunks() const;
};

/// One of corpus/samples.
StoredValue sample(const std::string& name);

/// What toast::store() makes of `plain`.
StoredValue stored(const Buffer& plain, const toast::StoreOptions& options = {},
                   std::size_t chunk_size = toast::default_chunk_size);

/// Words drawn from a large vocabulary: they shrink to about 60%, and matches lead back to
/// literals in a few steps.
Buffer words(std::size_t size);

Buffer noise(std::size_t size);

/// Checks the whole value and slices all over it, with guard pages behind datum and output.
void check_reads(StoredValue& value);

}  // namespace pglz::test

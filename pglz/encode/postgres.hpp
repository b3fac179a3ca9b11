// Level::postgres: PostgreSQL's search, with its exact results. postgres.cpp explains it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "encode/stream_writer.hpp"
#include "pglz/encode.hpp"

namespace pglz::encode {

struct PostgresTables {
  /// For each hash slot, the low 16 bits of its newest position.
  std::array<std::uint16_t, 8192> newest;
  /// For each recent position, one less than the distance to the one before it in its slot.
  std::array<std::uint16_t, 8192> links;
};

/// Ignores the give-up rules. Returns false if the stream doesn't fit.
bool compress_postgres(ConstBytes input, StreamWriter& writer, const CompressOptions& options,
                       PostgresTables& tables);

/// Whether PostgreSQL's first match starts within the first `count` bytes.
bool postgres_matches_within(std::size_t count, ConstBytes input, const CompressOptions& options,
                             PostgresTables& tables);

}  // namespace pglz::encode

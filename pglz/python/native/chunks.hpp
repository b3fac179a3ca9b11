// The chunks of one external value, as the caller gave them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "buffers.hpp"
#include "pglz/recover.hpp"

namespace pglz::python {

/// Only the constructor and the destructor need the GIL.
class HeldChunks {
 public:
  /// Takes a mapping from chunk_seq to data; or pairs of those; or the data in order, with None
  /// for a lost chunk; or one buffer that joins them all.
  HeldChunks(nb::handle given, std::optional<std::size_t> chunk_size);

  /// Adds the joined chunks, if that is what was given, to the set.
  void cut_joined();

  recover::ChunkSet set;
  std::optional<Buffer> joined;

 private:
  void add(std::size_t place, nb::handle item);
  void hold(std::size_t number, nb::handle data);

  std::vector<Buffer> held_;
};

}  // namespace pglz::python

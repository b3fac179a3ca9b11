// Reads a stretch: the part of a stream between a place where parsing can start and the next hole.
#pragma once

#include <cstddef>

#include "toast/salvage_window.hpp"
#include "toast/survivors.hpp"

namespace pglz::toast {

struct Stretch {
  /// Offsets in the data. It ends with the last whole item before a hole, a fault or the end.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t output_size = 0;
  /// The fault at `end`. A stretch that a hole cuts short has none.
  Status fault = Status::ok;
};

/// Where to put the output of a stretch. Without a window it is only measured.
struct StretchOutput {
  /// No more is put. A stretch that has more ends with a fault.
  std::size_t limit;
  SalvageWindow* window = nullptr;
  Trust trust = Trust::known;
};

/// `begin` is the start of a group. A stretch that starts at 0 has nothing before it to refer to.
Stretch read_pglz_stretch(Survivors& input, std::size_t begin, const StretchOutput& output);

/// Reads from the start of the data.
Stretch read_lz4_stretch(Survivors& input, const StretchOutput& output);

struct GroupSearch {
  bool found = false;
  /// Of the group if one was found, or else where the search ended.
  std::size_t offset = 0;
};

/// Finds the first group from `offset` on that every possible parse of a pglz stream has.
GroupSearch find_certain_group(Survivors& input, std::size_t offset);

}  // namespace pglz::toast

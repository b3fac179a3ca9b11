// The one rule for a tuple's state.
#pragma once

#include <cstdint>

#include "pglz/heap.hpp"

namespace pglz::heap {

/// How a transaction ended.
enum class Fate : std::uint8_t {
  unknown,
  /// The commit log has no end for it: it was running, or crashed, or ended after the checkpoint.
  unfinished,
  committed,
  aborted,
};

/// Of the transaction that inserted a tuple, and of the one that deleted or replaced it.
struct Fates {
  Fate insertion;
  /// Aborted if there is none.
  Fate removal;
  /// Its xmax names a group of transactions, of which only pg_multixact knows the members.
  bool removed_by_group = false;
};

/// What the page has learnt. `tuple` was read from it.
Fates noted_fates(ConstBytes page, const Tuple& tuple, const Format& format);

/// A tuple that was removed is `replaced` if it `has_successor`.
State state_of(const Tuple& tuple, const Fates& fates, bool has_successor);

/// Whether the tuple's link to the row's next version is to this place. It is to its own place if
/// there is none.
bool links_to(const Tuple& tuple, std::uint32_t block, std::size_t item, const Format& format);

}  // namespace pglz::heap

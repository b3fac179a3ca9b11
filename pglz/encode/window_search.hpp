// The search of the whole window, for repeats that the hash table can't see.
//
// The table offers only the latest occurrence of a few bytes. In a block made of a few letters, or
// of a few words, that always lies nearby, so if the whole block repeats the table never says so.
// Trying all 4095 offsets does find the repeat, but costs as much as parsing a few hundred bytes.
// So it is done on two occasions only, both rare in ordinary data:
//
// - The table is saturated: it has offered a match almost everywhere, for many items. Each failure
//   doubles the number of items before the next search, up to a limit.
// - A long repeat has ended. It has probably met an edit, and resumes a few bytes later at
//   nearly the same offset. A few searches try just those offsets. They go on to the others only
//   if it took a whole search to find the repeat.
//
// Either way, searches are paid for by the bytes that go by, so no input can make them take long.
#pragma once

#include <cstddef>
#include <cstdint>

#include "encode/stretch.hpp"

namespace pglz::encode {

class WindowSearch {
 public:
  /// The position of the next search.
  [[nodiscard, gnu::always_inline]] std::size_t due() const { return due_; }

  /// Returns the offset of a long match at `here`, or 0. Its position is due() or later.
  std::size_t search(const InputStretch& stretch, const std::uint8_t* here);

  /// A repeat, of one match or several at one offset, has ended at `position`.
  void note_repeat(std::size_t position, std::size_t offset, bool is_long);

  /// The table was saturated for this many items, up to `position`.
  void note_saturation(std::size_t position, std::size_t items);

 private:
  static constexpr std::size_t never = SIZE_MAX;

  void expect_resumption(std::size_t position);

  std::size_t due_ = never;
  std::size_t lost_offset_ = 0;      ///< Of the repeat that may resume, or 0.
  unsigned tries_ = 0;               ///< The searches for it that have failed.
  bool table_is_blind_ = false;      ///< Whether it took a whole search to find that repeat.
  std::size_t saturated_items_ = 0;  ///< Since saturation last caused a search.
  unsigned failures_ = 0;            ///< Of those searches, in a row.
  std::size_t paid_until_ = 0;       ///< The bytes before this have paid for the searches so far.
};

}  // namespace pglz::encode

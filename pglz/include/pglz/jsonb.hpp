// Values of type jsonb, in the form in which PostgreSQL stores them. See docs/toast.md.
//
// All input is untrusted. The position of Status::damaged_jsonb counts from the start of the value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pglz/bytes.hpp"
#include "pglz/export.h"
#include "pglz/result.hpp"
#include "pglz/toast_reader.hpp"

namespace pglz::jsonb {

// ---- Validating ----

struct Checks {
  /// Deeper nesting is Status::too_large. A scalar or an empty array has depth 1.
  std::size_t max_depth = unknown_size;
  /// If set, it is shown every key and string that isn't all ASCII, and returns false to call one
  /// damaged. The stored form doesn't say what their encoding is. Must not throw.
  bool (*accept_text)(void* context, ConstBytes text) = nullptr;
  void* context = nullptr;
  Cancel cancel{};
};

/// Checks that a server could have written `value`, which has no varlena header. It uses no
/// recursion, and allocates only for deep nesting.
LIBPGLZ_API Result validate(ConstBytes value, toast::ByteOrder order = toast::ByteOrder::little,
                            const Checks& checks = {}) noexcept;

// ---- Printing ----

struct TextSink {
  /// Gets the text in pieces, and returns false to stop with Status::cancelled. Must not throw.
  bool (*write)(void* context, ConstBytes text) = nullptr;
  void* context = nullptr;
};

/// Writes exactly the text that a server prints for `value`, in the database's encoding. `size` is
/// its length, which can be over 10,000 times the value's; without a write function it is only
/// counted. Damage is found on the way, so after any failure discard what was written. Unlike
/// validate(), it accepts keys in any order, as a server does.
LIBPGLZ_API Result print(ConstBytes value, const TextSink& sink,
                         toast::ByteOrder order = toast::ByteOrder::little) noexcept;

// ---- Comparing ----

inline constexpr std::size_t max_pattern_depth = 32;

/// Sets `found` to what `value @> pattern` gives, and checks only the parts that it compares. A
/// damaged pattern is Status::invalid_argument, and one that leads too deep Status::too_large.
LIBPGLZ_INTERNAL Result contains(ConstBytes value, ConstBytes pattern, bool& found,
                                 toast::ByteOrder order = toast::ByteOrder::little,
                                 Cancel cancel = {}) noexcept;

// ---- Looking up. These fetch and decode only as far as they have to look. ----

enum class Type : int {
  absent = 0,
  null = 1,
  false_value = 2,
  true_value = 3,
  number = 4,
  string = 5,
  array = 6,
  object = 7,
  /// An array or an object. Only its own bytes tell which, and they may lie much further on.
  container = 8,
};

/// A part of a value, and the bytes of the value that it takes. Those of a string are its text, and
/// those of a number are a numeric datum.
struct Node {
  Type type = Type::absent;
  std::size_t offset = 0;
  std::size_t size = 0;

  friend bool operator==(const Node&, const Node&) = default;
};

/// The value that `reader` has open. It is never Type::container.
LIBPGLZ_API Result root(toast::Reader& reader, Node& found) noexcept;

/// What an object has under `key`. Absent if it has nothing, or if `parent` is no object.
LIBPGLZ_API Result find_key(toast::Reader& reader, Node parent, ConstBytes key,
                            Node& found) noexcept;

/// An element of an array: 0 is the first, and -1 the last. Absent if there is none, or if `parent`
/// is no array.
LIBPGLZ_API Result find_element(toast::Reader& reader, Node parent, std::int64_t index,
                                Node& found) noexcept;

/// Turns Type::container into Type::array or Type::object. The other functions don't need this.
LIBPGLZ_API Result identify(toast::Reader& reader, Node& node) noexcept;

/// extract() writes at most this many bytes more than a node's size.
inline constexpr std::size_t extract_overhead = 8;

/// Writes a node that isn't absent as a jsonb value of its own, without a varlena header. What lies
/// inside the node is not checked.
LIBPGLZ_API Result extract(toast::Reader& reader, Node node, MutableBytes output,
                           const ReadOptions& options = {}) noexcept;

}  // namespace pglz::jsonb

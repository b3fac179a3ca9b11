// The stored form of jsonb is a tree of containers. A container is a header word with a count, a
// word for each child (its entry), and then the children's bytes, back to back. An object has two
// children for each pair: first all the keys, by length and then by bytes, and then all the values.
//
// An entry gives its child's type, and either its length or, now and then, the offset at which it
// ends. So a child is found by adding up entries backwards to the nearest offset. Numbers and
// containers start with padding to a multiple of 4. A scalar alone is an array of one, with a flag.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pglz/jsonb.hpp"
#include "toast/layout.hpp"

namespace pglz::jsonb {

using toast::word_size;

/// The low bits of a header word are the count, and those of an entry the length or end.
inline constexpr unsigned field_bits = 28;
inline constexpr std::uint32_t field_mask = (std::uint32_t{1} << field_bits) - 1;

inline constexpr std::uint32_t object_flag = 0x20000000;
inline constexpr std::uint32_t array_flag = 0x40000000;
inline constexpr std::uint32_t scalar_header = array_flag | 0x10000000 | 1;

inline constexpr std::uint32_t gives_end_flag = 0x80000000;

/// The three bits of an entry above its field.
enum class Kind : std::uint32_t { string, number, false_value, true_value, null, container };

struct Entry {
  std::uint32_t word;

  [[nodiscard]] Kind kind() const { return Kind{(word & ~gives_end_flag) >> field_bits}; }
  [[nodiscard]] bool is(Kind wanted) const {
    return (word & ~gives_end_flag & ~field_mask) == static_cast<std::uint32_t>(wanted)
                                                         << field_bits;
  }
  [[nodiscard]] bool gives_end() const { return (word & gives_end_flag) != 0; }
  [[nodiscard]] std::size_t field() const { return word & field_mask; }

  /// Where the child that lies from `start` on ends, if its container's data starts at `data`.
  [[nodiscard]] std::size_t end(std::size_t data, std::size_t start) const {
    return (gives_end() ? data : start) + field();
  }
};

/// Where a number or a container starts, if its padding starts at `offset`.
constexpr std::size_t padded(std::size_t offset) {
  return (offset + word_size - 1) / word_size * word_size;
}

/// A container's header, checked against its size. Offsets count from the start of the value.
struct Container {
  /// Absent if the header is damaged.
  Type type = Type::absent;
  bool holds_scalar = false;
  /// Of elements or pairs.
  std::size_t count = 0;
  std::size_t entries = 0;
  std::size_t data = 0;
  std::size_t end = 0;

  Container() = default;

  /// `size` is at least a word.
  Container(std::uint32_t header, std::size_t offset, std::size_t size)
      : holds_scalar(header == scalar_header),
        count(header & field_mask),
        entries(offset + word_size),
        end(offset + size) {
    const std::uint32_t flags = header & ~field_mask;
    const bool is_object = flags == object_flag;
    const std::size_t children = is_object ? 2 * count : count;
    if (children >= size / word_size) return;
    data = entries + children * word_size;
    if (is_object) type = Type::object;
    if (flags == array_flag || (holds_scalar && offset == 0)) type = Type::array;
  }

  [[nodiscard]] std::size_t entry_at(std::size_t child) const {
    return entries + child * word_size;
  }

  /// Finds the child that starts, padding included, `start` bytes into the data. Absent if it
  /// can't be there.
  [[nodiscard]] Node child(Entry entry, std::uint64_t start) const {
    const std::uint64_t stop = entry.gives_end() ? entry.field() : start + entry.field();
    const bool is_padded = entry.kind() == Kind::number || entry.kind() == Kind::container;
    if (is_padded) start += -start % word_size;
    if (start > stop || stop > end - data) return {};
    const auto size = static_cast<std::size_t>(stop - start);
    const auto node = [&](Type found, bool size_fits) {
      return size_fits ? Node{found, static_cast<std::size_t>(data + start), size} : Node{};
    };
    switch (entry.kind()) {
      case Kind::string:
        return node(Type::string, true);
      case Kind::number:
        return node(Type::number, size != 0);
      case Kind::false_value:
        return node(Type::false_value, size == 0);
      case Kind::true_value:
        return node(Type::true_value, size == 0);
      case Kind::null:
        return node(Type::null, size == 0);
      case Kind::container:
        return node(Type::container, size >= word_size && !holds_scalar);
    }
    return {};
  }
};

inline Result damage_at(std::size_t position) {
  return {Status::damaged_jsonb, 0, position};
}

}  // namespace pglz::jsonb

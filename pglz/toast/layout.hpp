// The words that headers and pointers are made of. docs/toast.md describes them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "format/memory.hpp"
#include "pglz/toast.hpp"

namespace pglz::toast {

inline constexpr std::size_t word_size = sizeof(std::uint32_t);

inline constexpr std::size_t short_header_size = 1;
inline constexpr std::size_t max_short_datum_size = 127;

/// A pointer starts like a short datum of size 0. Then come its tag and four words.
inline constexpr std::uint8_t on_disk_tag = 18;
inline constexpr std::size_t pointer_tag_at = 1;
inline constexpr std::size_t pointer_raw_size_at = 2;
inline constexpr std::size_t pointer_stored_size_at = pointer_raw_size_at + word_size;
inline constexpr std::size_t pointer_value_id_at = pointer_stored_size_at + word_size;
inline constexpr std::size_t pointer_table_id_at = pointer_value_id_at + word_size;
inline constexpr std::size_t pointer_size = pointer_table_id_at + word_size;
/// PostgreSQL after 19 has a second kind, whose value id has 8 bytes.
inline constexpr std::uint8_t wide_pointer_tag = 4;
inline constexpr std::size_t wide_pointer_size = pointer_size + word_size;

/// Every size takes 30 bits of its word. The other two hold the form or the method.
inline constexpr unsigned size_bits = 30;
inline constexpr unsigned flag_bits = 2;
inline constexpr std::uint32_t size_mask = (std::uint32_t{1} << size_bits) - 1;
inline constexpr std::uint32_t pglz_code = 0;
inline constexpr std::uint32_t lz4_code = 1;

template <class Unsigned>
Unsigned load_as(const std::uint8_t* from, ByteOrder order) {
  return order == ByteOrder::big ? format::load<Unsigned, std::endian::big>(from)
                                 : format::load<Unsigned>(from);
}

inline std::uint32_t load_word(const std::uint8_t* from, ByteOrder order) {
  return load_as<std::uint32_t>(from, order);
}

inline void store_word(std::uint8_t* to, std::size_t word, ByteOrder order) {
  if (order == ByteOrder::big) {
    format::store<std::uint32_t, std::endian::big>(to, static_cast<std::uint32_t>(word));
  } else {
    format::store(to, static_cast<std::uint32_t>(word));
  }
}

/// The word before a stream, which PostgreSQL calls tcinfo.
constexpr std::uint32_t stream_word(std::size_t raw_size, Method method) {
  const std::uint32_t code = method == Method::lz4 ? lz4_code : pglz_code;
  return static_cast<std::uint32_t>(raw_size) | code << size_bits;
}

// The flags always lie in the first byte: at its low end if little endian, else at its high end.

inline constexpr std::uint8_t big_short_flag = 0x80;

constexpr std::uint8_t short_header(std::size_t datum_size, ByteOrder order) {
  return static_cast<std::uint8_t>(order == ByteOrder::big ? big_short_flag | datum_size
                                                           : datum_size << 1U | 1U);
}

constexpr std::uint32_t compressed_flag(ByteOrder order) {
  return order == ByteOrder::big ? std::uint32_t{1} << size_bits : 2;
}

/// The first word of a plain datum.
constexpr std::uint32_t size_word(std::size_t datum_size, ByteOrder order) {
  return static_cast<std::uint32_t>(order == ByteOrder::big ? datum_size : datum_size << flag_bits);
}

}  // namespace pglz::toast

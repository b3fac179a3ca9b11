// Pages that are made without a server.
#pragma once

#include <algorithm>

#include "pglz/heap.hpp"
#include "support/buffers.hpp"

namespace pglz::test {

inline constexpr std::uint32_t value_id = 0x01020304;

inline void put(Buffer& page, std::size_t at, std::size_t size, std::size_t number,
                const heap::Format& format) {
  for (std::size_t byte = 0; byte < size; ++byte, number >>= 8U) {
    page.at(at + (format.byte_order == toast::ByteOrder::big ? size - 1 - byte : byte)) =
        number & 0xff;
  }
}

/// Four whole chunks, each full of its number plus one.
inline Buffer toast_page(const heap::Format& format) {
  const bool big = format.byte_order == toast::ByteOrder::big;
  const std::size_t datum_size = heap::chunk_size(format) + 4;
  const std::size_t size = datum_size + 32;
  Buffer page(format.page_size);
  std::size_t upper = page.size();
  for (std::size_t number = 0; number < 4; ++number) {
    upper -= size;
    put(page, 24 + 4 * number, 4, 1U << 15U | (big ? upper << 17U | size : size << 17U | upper),
        format);
    put(page, upper, 4, 700, format);
    put(page, upper + 18, 2, 3, format);
    put(page, upper + 20, 2, 0x0902, format);
    page[upper + 22] = 24;
    put(page, upper + 24, 4, value_id, format);
    put(page, upper + 28, 4, number, format);
    put(page, upper + 32, 4, big ? datum_size : datum_size << 2U, format);
    std::fill_n(&page[upper + 36], datum_size - 4, number + 1);
  }
  put(page, 12, 2, 40, format);
  put(page, 14, 2, upper, format);
  put(page, 16, 2, page.size(), format);
  put(page, 18, 2, page.size() + 4, format);
  return page;
}

}  // namespace pglz::test

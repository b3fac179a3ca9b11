// Buffers that turn a stray read or write into a crash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "pglz/bytes.hpp"

namespace pglz::test {

using Buffer = std::vector<std::uint8_t>;

/// Which end of a buffer touches a guard page. Only a whole number of pages can touch both.
enum class Edge { start, end };

/// Memory between two inaccessible pages. Keep one and place many buffers in it: mapping is slow.
class GuardedMemory {
 public:
  GuardedMemory() = default;
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  /// A buffer full of `fill`. It replaces the one placed before.
  MutableBytes place(std::size_t size, Edge edge, std::uint8_t fill = 0);
  /// A copy of `contents`. It replaces the buffer placed before.
  MutableBytes place(ConstBytes contents, Edge edge);

 private:
  void unmap();

  std::uint8_t* usable_ = nullptr;
  std::size_t capacity_ = 0;
};

bool same_bytes(ConstBytes left, ConstBytes right);

}  // namespace pglz::test

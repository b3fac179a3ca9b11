// What Reader::salvage() gives of a value that has lost chunks. See docs/toast.md.
#pragma once

#include <cstddef>

#include "pglz/bytes.hpp"
#include "pglz/result.hpp"

namespace pglz::toast {

/// Why a range of salvaged bytes can't be relied on.
enum class Doubt : int {
  /// They are lost, or depend on what is. Zeros stand for them.
  unknown = 0,
  /// They are as they decoded, but from a stream with damage whose place nothing tells.
  suspect = 1,
  /// They are one stretch of the value, whose place in it nothing tells.
  unplaced = 2,
};

/// Takes salvaged bytes as they are decoded. Either function may be null. They must not throw, and
/// stop the salvage with Status::cancelled by returning false.
struct SalvageSink {
  /// Gets all the bytes, in order.
  bool (*write)(void* context, ConstBytes bytes) = nullptr;
  /// Gets the ranges in doubt, each as long as it can be, in the order of their ends. There can be
  /// one for every few bytes.
  bool (*doubt)(void* context, std::size_t offset, std::size_t size, Doubt doubt) = nullptr;
  void* context = nullptr;
};

struct SalvageReport {
  /// These three add up to the raw size.
  std::size_t known_size = 0;
  std::size_t suspect_size = 0;
  std::size_t unknown_size = 0;
  /// The stretches that decode but can't be placed, and their total size. The value counts their
  /// bytes as unknown.
  std::size_t unplaced_count = 0;
  std::size_t unplaced_size = 0;
  /// Without a pointer, chunks that are lost from the end count as one at most.
  std::size_t lost_chunks = 0;
  /// Damage in the chunks that are left, if any showed. Its position is where it did.
  Result damage{};
};

}  // namespace pglz::toast

#include "toast/growing_buffer.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace pglz::toast {

Allocator or_default(const Allocator& allocator) {
  if (allocator.allocate != nullptr && allocator.release != nullptr) return allocator;
  return {[](void* /*context*/, std::size_t size) { return std::malloc(size); },
          [](void* /*context*/, void* memory) { std::free(memory); }};
}

bool GrowingBuffer::reserve(std::size_t size, ConstBytes kept) {
  if (size <= capacity_) {
    if (!kept.empty() && kept.data() != data_) std::memmove(data_, kept.data(), kept.size());
    return true;
  }
  // Contents that keep growing are then copied only a few times.
  if (!kept.empty()) size = std::max(size, kept.size() + kept.size() / 2);
  auto* larger = static_cast<std::uint8_t*>(allocator_.allocate(allocator_.context, size));
  if (larger == nullptr) return false;
  std::copy(kept.begin(), kept.end(), larger);
  if (data_ != nullptr) allocator_.release(allocator_.context, data_);
  data_ = larger;
  capacity_ = size;
  return true;
}

}  // namespace pglz::toast

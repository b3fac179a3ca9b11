// Memory from the caller's allocator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "pglz/toast_reader.hpp"

namespace pglz::toast {

/// `allocator` itself, or malloc and free if it is empty.
Allocator or_default(const Allocator& allocator);

/// Null if memory is lacking. `allocator` has both functions.
template <class Object, class... Arguments>
Object* create(const Allocator& allocator, const Arguments&... arguments) {
  static_assert(alignof(Object) <= sizeof(std::uint64_t), "an Allocator promises no more");
  void* const room = allocator.allocate(allocator.context, sizeof(Object));
  return room == nullptr ? nullptr : new (room) Object{arguments...};
}

/// `object` may be null. `allocator` is a copy, since it may lie in the object.
template <class Object>
void destroy(Allocator allocator, Object* object) {
  if (object == nullptr) return;
  object->~Object();
  allocator.release(allocator.context, object);
}

/// A buffer that never shrinks, so that reading many values allocates only now and then.
class GrowingBuffer {
 public:
  /// `allocator` has both functions, and must outlive the buffer.
  explicit GrowingBuffer(const Allocator& allocator) : allocator_(allocator) {}
  GrowingBuffer(const GrowingBuffer&) = delete;
  GrowingBuffer& operator=(const GrowingBuffer&) = delete;
  ~GrowingBuffer() {
    if (data_ != nullptr) allocator_.release(allocator_.context, data_);
  }

  [[nodiscard]] std::uint8_t* data() const { return data_; }

  /// Makes room for `size` bytes, and moves `kept`, which lies in the buffer, to its start. A
  /// failure changes nothing.
  [[nodiscard]] bool reserve(std::size_t size, ConstBytes kept = {});

 private:
  const Allocator& allocator_;
  std::uint8_t* data_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace pglz::toast

// Keeps the containers that wait for a nested one to be finished, so that no walk needs recursion.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "toast/growing_buffer.hpp"

namespace pglz::jsonb {

/// It allocates only for deep nesting.
template <class Visit>
class VisitStack {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }

  [[nodiscard]] bool push(const Visit& visit) {
    if (size_ >= near_.size()) {
      const std::size_t used = (size_ - near_.size()) * sizeof(Visit);
      if (!far_.reserve(used + sizeof(Visit), {far_.data(), used})) return false;
    }
    std::memcpy(slot(size_++), &visit, sizeof visit);
    return true;
  }

  Visit pop() {
    Visit visit{};
    std::memcpy(&visit, slot(--size_), sizeof visit);
    return visit;
  }

 private:
  void* slot(std::size_t index) {
    if (index < near_.size()) return &near_[index];
    return far_.data() + (index - near_.size()) * sizeof(Visit);
  }

  std::size_t size_ = 0;
  std::array<Visit, 64> near_;
  toast::Allocator allocator_ = toast::or_default({});
  toast::GrowingBuffer far_{allocator_};
};

}  // namespace pglz::jsonb

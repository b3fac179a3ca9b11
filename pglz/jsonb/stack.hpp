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
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(top_ - bottom_); }
  [[nodiscard]] bool empty() const { return top_ == bottom_; }

  [[nodiscard, gnu::always_inline]] bool push(const Visit& visit) {
    if (top_ == end_ && !grow()) [[unlikely]]
      return false;
    *top_++ = visit;
    return true;
  }

  [[gnu::always_inline]] const Visit& pop() { return *--top_; }

 private:
  [[gnu::noinline]] bool grow() {
    const std::size_t count = size();
    const bool was_near = bottom_ == near_.data();
    const ConstBytes kept(far_.data(), was_near ? 0 : count * sizeof(Visit));
    if (!far_.reserve(2 * count * sizeof(Visit), kept)) return false;
    if (was_near) std::memcpy(far_.data(), near_.data(), sizeof near_);
    bottom_ = reinterpret_cast<Visit*>(far_.data());
    top_ = bottom_ + count;
    end_ = top_ + count;
    return true;
  }

  std::array<Visit, 64> near_;
  Visit* bottom_ = near_.data();
  Visit* top_ = bottom_;
  Visit* end_ = bottom_ + near_.size();
  toast::Allocator allocator_ = toast::or_default({});
  toast::GrowingBuffer far_{allocator_};
};

}  // namespace pglz::jsonb

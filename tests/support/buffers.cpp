#include "support/buffers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace pglz::test {
namespace {

std::size_t page_size() {
  return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

GuardedMemory::~GuardedMemory() {
  unmap();
}

void GuardedMemory::unmap() {
  if (usable_ != nullptr) munmap(usable_ - page_size(), capacity_ + 2 * page_size());
  usable_ = nullptr;
}

MutableBytes GuardedMemory::place(std::size_t size, Edge edge, std::uint8_t fill) {
  if (usable_ == nullptr || size > capacity_) {
    unmap();
    capacity_ = (size / page_size() + 1) * page_size();
    void* mapping =
        mmap(nullptr, capacity_ + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    usable_ = static_cast<std::uint8_t*>(mapping) + page_size();
    if (mprotect(usable_, capacity_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  }
  const MutableBytes buffer(edge == Edge::start ? usable_ : usable_ + capacity_ - size, size);
  std::fill(buffer.begin(), buffer.end(), fill);
  return buffer;
}

MutableBytes GuardedMemory::place(ConstBytes contents, Edge edge) {
  const MutableBytes buffer = place(contents.size(), edge);
  std::copy(contents.begin(), contents.end(), buffer.begin());
  return buffer;
}

bool same_bytes(ConstBytes left, ConstBytes right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end());
}

}  // namespace pglz::test

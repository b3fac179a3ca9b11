#include "resources/failing_allocator.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

std::atomic<std::size_t> allocations = 0;
std::atomic<std::size_t> first_to_fail = SIZE_MAX;
std::atomic<bool> failure_lasts = false;
std::atomic<bool> struck = false;

bool must_fail() {
  const std::size_t number = allocations++;
  const bool fails = number == first_to_fail || (failure_lasts && number > first_to_fail);
  if (fails) struck = true;
  return fails;
}

}  // namespace

namespace pglz::test {

FailingAllocator::FailingAllocator(std::size_t first, bool lasting) {
  allocations = 0;
  struck = false;
  failure_lasts = lasting;
  first_to_fail = first;
}

FailingAllocator::~FailingAllocator() {
  first_to_fail = SIZE_MAX;
}

bool FailingAllocator::has_struck() {
  return struck;
}

}  // namespace pglz::test

extern "C" {
void* __real_malloc(std::size_t size);
void* __real_realloc(void* block, std::size_t size);

void* __wrap_malloc(std::size_t size) {
  return must_fail() ? nullptr : __real_malloc(size);
}

void* __wrap_realloc(void* block, std::size_t size) {
  return must_fail() ? nullptr : __real_realloc(block, size);
}
}

void* operator new(std::size_t size) {
  void* block = __wrap_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  std::free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
  std::free(block);
}

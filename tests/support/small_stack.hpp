#pragma once

#include <doctest/doctest.h>
#include <pthread.h>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <functional>

namespace pglz::test {

/// Runs `call` in a thread with the 64 KB of stack that every function is promised to fit. An
/// overflow crashes the test.
inline bool succeeds_on_small_stack(std::function<bool()> call) {
#if defined(PGLZ_SANITIZED)
  constexpr std::size_t promised = 256U << 10U;  // A sanitizer pads every frame.
#else
  constexpr std::size_t promised = 64U << 10U;
#endif
  // The guard is larger than any frame, so that none can step over it.
  constexpr std::size_t guard = 4 * promised;
  pthread_attr_t attributes;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes,
                                    std::max<std::size_t>(promised, PTHREAD_STACK_MIN)) == 0);
  REQUIRE(pthread_attr_setguardsize(&attributes, guard) == 0);
  const auto run = [](void* function) -> void* {
    return (*static_cast<std::function<bool()>*>(function))() ? function : nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, run, &call) == 0);
  void* outcome = nullptr;
  REQUIRE(pthread_join(thread, &outcome) == 0);
  pthread_attr_destroy(&attributes);
  return outcome != nullptr;
}

}  // namespace pglz::test

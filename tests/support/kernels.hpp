#pragma once

#include <doctest/doctest.h>

#include <string>

#include "pglz/runtime.hpp"

namespace pglz::test {

/// Runs `check` on each kernel that this CPU has. The default one is last, and stays selected.
template <class Check>
void for_each_kernel(const Check& check) {
  for (const std::string kernel : kernels()) {
    CAPTURE(kernel);
    REQUIRE(select_kernel(kernel));
    check();
  }
}

}  // namespace pglz::test

#pragma once

#include <doctest/doctest.h>

#include <string>

#include "pglz/runtime.hpp"
#include "support/tested_kernels.hpp"

namespace pglz::test {

/// Runs `check` on each of the tested kernels. The default one is last, and stays selected.
template <class Check>
void for_each_kernel(const Check& check) {
  for (const std::string& kernel : tested_kernels()) {
    CAPTURE(kernel);
    REQUIRE(select_tested_kernel(kernel));
    check();
  }
}

}  // namespace pglz::test

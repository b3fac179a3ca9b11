#pragma once

#include <string>
#include <vector>

namespace pglz::test {

/// The kernels that this CPU runs, with the default one last. If that is avx2, an emulation of the
/// vbmi2 kernel comes just before it.
const std::vector<std::string>& tested_kernels();

[[nodiscard]] bool select_tested_kernel(const std::string& name);

}  // namespace pglz::test

// What this build is, and which of its kernels runs.
#pragma once

#include <span>
#include <string_view>

#include "pglz/export.h"
#include "pglz/version.h"

namespace pglz {

/// The version of the library that is running, such as "0.1.0".
LIBPGLZ_API const char* version() noexcept;

/// The kernels that this CPU can run, slowest first. The last is the default. They all give the
/// same results. The names may change between releases.
LIBPGLZ_API std::span<const char* const> kernels() noexcept;

/// The name of the kernel in use.
LIBPGLZ_API const char* current_kernel() noexcept;

/// Makes the whole process use this kernel, for tests and benchmarks. It is safe while other
/// threads are at work. Returns false, and changes nothing, if it isn't one of kernels().
[[nodiscard]] LIBPGLZ_API bool select_kernel(std::string_view name) noexcept;

}  // namespace pglz

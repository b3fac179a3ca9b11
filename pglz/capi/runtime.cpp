// The C interface to what the library says about itself.
#include "pglz/runtime.hpp"

#include "capi/convert.hpp"
#include "pglz/libpglz.h"
#include "pglz/result.hpp"

const char* libpglz_describe(libpglz_status status) {
  return pglz::describe(pglz::capi::from_c_enum<pglz::Status>(status));
}

const char* libpglz_version() {
  return pglz::version();
}

bool libpglz_shows_only_at_end(libpglz_status status) {
  return pglz::shows_only_at_end(pglz::capi::from_c_enum<pglz::Status>(status));
}

const char* libpglz_kernel_name(size_t number) {
  const auto names = pglz::kernels();
  return number < names.size() ? names[number] : nullptr;
}

const char* libpglz_current_kernel() {
  return pglz::current_kernel();
}

libpglz_result libpglz_select_kernel(const char* name) {
  return {pglz::select_kernel(name) ? LIBPGLZ_OK : LIBPGLZ_INVALID_ARGUMENT, 0, 0};
}

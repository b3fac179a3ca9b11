// The C interface to what the library says about itself.
#include "pglz/runtime.hpp"

#include "pglz/libpglz.h"
#include "pglz/result.hpp"

const char* libpglz_describe(libpglz_status status) {
  return pglz::describe(static_cast<pglz::Status>(status));
}

const char* libpglz_version() {
  return pglz::version();
}

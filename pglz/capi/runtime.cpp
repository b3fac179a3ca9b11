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

#include "pglz/runtime.hpp"

namespace pglz {

const char* version() noexcept {
  return PGLZ_VERSION_STRING;
}

}  // namespace pglz

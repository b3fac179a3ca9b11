// Lets failed assertions show statuses and results.
#pragma once

#include <ostream>

#include "pglz/result.hpp"

namespace pglz {

inline std::ostream& operator<<(std::ostream& out, Status status) {
  return out << describe(status);
}

inline std::ostream& operator<<(std::ostream& out, const Result& result) {
  return out << '{' << result.status << ", size " << result.size << ", at " << result.position
             << '}';
}

}  // namespace pglz

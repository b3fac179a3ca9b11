// The three decoders of "pglz performance" (pgsql-hackers, 2019-11-26), written from their
// description. They differ only in how they copy a match.
#pragma once

#include <vector>

#include "support/reads.hpp"

namespace pglz::bench {

/// "bytewise", which PostgreSQL had then; "memcpy" for every match, which it has now; and
/// "memcpy>16" for long matches only.
std::vector<Reader> baseline_readers();

}  // namespace pglz::bench
